#include "halolab/input/expression.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <vector>

#include "support/random.hpp"

namespace halolab::testing {
namespace {

std::string random_formula(Random& random, int depth) {
  if (depth == 0) {
    return random.one_of(
        std::array{"x", "y", "x", "y", "x^2", "y^3", "x^4", "(3*y + 1)", "0", "c"});
  }
  const std::array forms{"({0} + {1})",
                         "({0} - {1})",
                         "({0}*{1})",
                         "({0}/{1})",
                         "(abs({0})^{1})",
                         "(-{0})",
                         "sin({0})",
                         "atan2({0}, {1})",
                         "max({0}, {1}, {2})",
                         "({0} < {1})",
                         "({0} <= {1})",
                         "({0} > {1})",
                         "({0} >= {1})",
                         "({0} == {1})",
                         "({0} != {1})",
                         "({0} && {1})",
                         "({0} || {1})",
                         "({0} ? {1} : {2})",
                         "({0} < {1} ? {2} : sqrt(-1))"};
  std::array<std::string, 3> parts;
  for (std::string& part : parts) part = random_formula(random, random.between(0, depth - 1));
  return fmt::format(fmt::runtime(random.one_of(forms)), parts[0], parts[1], parts[2]);
}

TEST(Expression, FollowsTheUsualConventions) {
  const auto value = [](const char* text) { return Expression(text, {{"c", 5.0}})(3.0, 2.0); };
  EXPECT_EQ(value("-x^2"), -9.0);
  EXPECT_EQ(value("y^x^y"), 512.0);
  EXPECT_EQ(value("pi"), std::numbers::pi);
  EXPECT_EQ(value("_pi"), std::numbers::pi);
  EXPECT_EQ(value("log(x)"), std::log(3.0));
  EXPECT_EQ(value("x >= y ?\r\n\tc : 0"), 5.0);
  EXPECT_EQ(value("0.5 && 1"), 1.0);
  EXPECT_EQ(value("x*(0 || c/10)"), 3.0);
  EXPECT_EQ(value("1 < x && x <= 3 ? (x < y) == (y < 1) : max(x < 1, y < 1)"), 1.0);
}

TEST(Expression, HasTheStandardLibrarysFunctions) {
  using Function = double (*)(double);
  const std::map<std::string, Function> functions{
      {"sin", std::sin},   {"cos", std::cos},     {"tan", std::tan},     {"asin", std::asin},
      {"acos", std::acos}, {"atan", std::atan},   {"sinh", std::sinh},   {"cosh", std::cosh},
      {"tanh", std::tanh}, {"asinh", std::asinh}, {"acosh", std::acosh}, {"atanh", std::atanh},
      {"exp", std::exp},   {"sqrt", std::sqrt},   {"abs", std::fabs},    {"rint", std::rint},
      {"log", std::log},   {"ln", std::log},      {"log2", std::log2},   {"log10", std::log10}};
  std::vector<double> xs{0, 1e-300, 1e-20, 0.3, std::nextafter(0.5, 0), 0.5, 1, 1 + 1e-12, 2.5};
  xs.insert(xs.end(), {0x1p29, 1e9, 0x1p52 + 1, 1e200, INFINITY, NAN});
  for (const double x : std::vector(xs)) xs.push_back(-x);
  const auto text_of = [](double v) { return std::isnan(v) ? "NaN" : fmt::format("{}", v); };
  for (const auto& [name, function] : functions) {
    Expression expression(name + "(x)", {});
    for (const double x : xs) {
      EXPECT_EQ(text_of(expression(x, 0)), text_of(function(x))) << name << " of " << x;
    }
  }
  for (const double x : xs) {
    EXPECT_EQ(text_of(Expression("atan2(x, y)", {})(x, -2)), text_of(std::atan2(x, -2)));
  }
}

TEST(Expression, HasFunctionsOfItsOwnThatHideNoNaN) {
  const auto value = [](const char* text, double y) { return Expression(text, {})(3.0, y); };
  const std::pair<const char*, double> calls[]{{"min(x, y, 0)", -2.0},
                                               {"max(0, x, y)", 3.0},
                                               {"sum(x, y, 4)", 5.0},
                                               {"avg(x, y)", 0.5},
                                               {"sign(y) + 2*sign(x) + 4*sign(0)", 1.0}};
  for (const auto& [text, expected] : calls) {
    EXPECT_EQ(value(text, -2.0), expected) << text;
    EXPECT_TRUE(std::isnan(value(text, NAN))) << text;
  }
}

TEST(Expression, HasTheErrorFunction) {
  EXPECT_NEAR(Expression("erf(x)", {})(1.0, 0.0), 0.8427007929497149, 1e-15);
  EXPECT_NEAR(Expression("erfc(x)", {})(10.0, 0.0) / 2.088487583762545e-45, 1, 1e-14);
}

TEST(Expression, IsMissingWhereItDependsOnMissingData) {
  const std::vector<double> xs{0.0, 1.0};
  const std::vector<double> ys{0.0};
  const std::vector<double> gap{NAN, NAN};
  const auto at_both = [&](const std::string& text) {
    std::vector<double> values(2);
    Expression(text, {}, {"g"}).tabulate({xs, ys, values.data(), 2, {{gap.data(), 2}}});
    for (double& each : values) each = std::isnan(each) ? -1 : each;
    return values;
  };
  using Values = std::vector<double>;
  for (const char* text : {"g < 1", "1 <= g", "g > x", "y >= g", "g == g", "g != 0", "g ? 1 : 2",
                           "0*g", "max(g, 1)", "(g > 0) + 1", "g && g"})
    EXPECT_EQ(at_both(text), (Values{-1, -1})) << text;
  EXPECT_EQ(at_both("x ? g : 5"), (Values{5, -1}));
  EXPECT_EQ(at_both("x && g > 1"), (Values{0, -1}));
  EXPECT_EQ(at_both("g > 1 || x"), (Values{-1, 1}));
}

TEST(Expression, TabulatesWhatMuparserGivesPointByPoint) {
  Random random(1);
  // Eighths, whose products are exact however the library was compiled. A row spans two strips.
  std::vector<double> xs(520);
  for (double& x : xs) x = random.between(-16, 16) / 8.0;
  const std::vector<double> ys{-1.25, 0.0, 0.5};
  constexpr std::size_t pitch = 523;
  for (int trial = 0; trial < 500; ++trial) {
    const std::string text = random_formula(random, 4);
    Expression expression(text, {{"c", 1.5}});
    std::vector<double> values(pitch * ys.size(), 7.0);
    expression.tabulate({xs, ys, values.data(), pitch});
    for (std::size_t n = 0; n < values.size(); ++n) {
      const double expected =
          n % pitch < xs.size() ? expression(xs[n % pitch], ys[n / pitch]) : 7.0;
      if (std::isnan(expected) && std::isnan(values[n])) continue;
      ASSERT_EQ(values[n], expected) << text << " at " << n;
    }
  }
}

}  // namespace
}  // namespace halolab::testing
