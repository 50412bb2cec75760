#include <fmt/core.h>
#include <gmock/gmock.h>

#include <utility>
#include <vector>

#include "halolab/input/expression.hpp"
#include "input/support.hpp"

namespace halolab::testing {
namespace {

using ::testing::HasSubstr;
using Mistakes = std::vector<std::pair<std::string, std::string>>;

TEST(Refusal, NamesFileLineKeyAndRemedy) {
  const Mistakes mistakes{
      {"[solver]\ntolerence = 1",
       R"(case.toml:4: solver.tolerence: unknown key; did you mean "tolerance"?)"},
      {"[Solver]", R"(case.toml:3: Solver: unknown key; did you mean "solver"?)"},
      {"omega = 1", R"(case.toml:3: grid.omega: unknown key; did you mean "solver.omega"?)"},
      {"colour = 1", "grid.colour: unknown key; use one of cells, x, y"},
      {"[solver]\nmethod = 'jacoby'",
       R"(case.toml:4: solver.method: cannot be "jacoby"; did you mean "jacobi"?)"},
      {"[solver]\nmax_iterations = 1.5", "case.toml:4: solver.max_iterations: must be a whole"},
      {"[solver]\ntolerance = true", "must be a number, 0 or more, not true"},
      {"[[solver]]", "case.toml:3: solver: must be a table"},
      {"[boundary]\nleft = 0", "boundary.left: must be a table such as { type"},
      {"[boundary]\n\ntop = { type = 'robin' }", "case.toml:5: boundary.top.alpha: is missing"},
      {"[boundary.top]\nalpha = 1", R"(only a side with type = "robin")"},
      {"[boundary.top]\ntype = 'periodic'", "boundary.bottom must be periodic too"},
      {"[equation]\nsource = { file = 'a.h5' }", "equation.source.dataset: is missing"},
      {"[equation]\nsource = { file = 'a.h5', dataset = 'f', axes = 'ij' }", "use one of yx, xy"},
      {"[data]\nk = { file = 'a.h5', dataset = 'f', select = 3 }", "such as { time = 0 }"},
      {"[data]\nk = { file = 'a.h5', dataset = 'f', select.t = 0.5 }", "select.t: must be a whole"},
      {"[data]\nk = { file = 'a.h5', dataset = 'f', missing = nan }", "missing: must be a finite"},
      {"[data]\nk = { file = 'a.h5', dataset = 'f', coordinates = 'no' }", "check, ignore"},
      {"[data]\nk = 'a.h5'", "case.toml:4: data.k: must be { file"},
      {"[data]\nerf = { file = 'a.h5', dataset = 'f' }", "is not x, y, pi or a function"},
      {"[constants]\nk = 1\n[data]\nk = { file = 'a.h5', dataset = 'f' }",
       "data.k: has the name of a constant"},
      {"[constants]\nc = '2*k'\n[data]\nk = { file = 'a.h5', dataset = 'f' }",
       "data.k has a value in each cell"},
      {"[data]\nrock = { file = 'a.h5', dataset = 'f' }\n[equation]\nsource = 'rokc'",
       R"(did you mean "rock"?)"},
      {"[regions.a]\ntype = 'neumann'", "regions.a.type: unknown key; a region always holds u"},
      {"[points.a]\nvalue = 1", "points.a.value: unknown key; use one of at, strength"},
      {"[equation]\nsource = '1 - 100*u'", "u is the solution"},
      {"[equation]\nsource = { fiel = 'a.h5' }", R"(did you mean "file"?)"},
      {"[constants]\na = 'b'\nb = 'a'", "constants.a: is defined in terms of itself"},
      {"[constants]\nsin = 1", "case.toml:4: constants.sin: a constant's name"},
      {"x = [0, 1", "case.toml:3: not valid TOML"},
      {"x =\u00a0[0, 1]", "no-break space"},
      {"# caf\xE9 au lait", "save the file as UTF-8"},
      {"# one\r# two", "not CR"},
      {"cells = [1, 1]", "case.toml:3: not valid TOML"},
  };
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(refusal([&] { parsed(mistake.first); }), HasSubstr(mistake.second));
  }
  EXPECT_THAT(refusal([] { parse_config("", "a.toml"); }),
              HasSubstr("a.toml: grid.cells: is missing"));
}

TEST(Refusal, OfImpossibleValues) {
  const Mistakes mistakes{
      {"grid.cells=[0, 4]", "--set: grid.cells: must be a whole number from 1"},
      {"grid.cells=[4, 1e10]", "to 1000000000"},
      {"grid.cells=[4, 4, 4]", "an array such as [512, 256], not an array of 3"},
      {"grid.x=[1, 1]", "must go from low to high"},
      {"grid.x=[-1e308, 1e308]", "use other units"},
      {"grid.x=[0, 'x']", "must be a number"},
      {"equation.source=nan", "must be a finite number"},
      {"equation.source=1/0", "must be a finite number"},
      {"equation.coefficient=0", "must be a number above 0"},
      {"decomposition.tiles=4x0", R"(such as "4x2")"},
      {"decomposition.x_cells=[5, 5]", "must add up to the grid's 12 cells, not 10"},
      {"decomposition.halo=33", "from 1 to 32"},
      {"exchange.deadlock_after=0", R"(or "never")"},
      {"solver.omega=2", "between 0 and 2"},
      {"solver.tolerance=-1", "0 or more"},
      {"output.fields=['error']", "needs equation.exact"},
      {"solver.tolerance", "must be KEY=VALUE"},
      {"solver.tolerance.more=1", "--set: solver.tolerance: must be a number"},
      {"solver.omega=1\nsolver.method='cg'", "--set: solver.omega"},
  };
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(refusal([&] { parsed("", {mistake.first}); }), HasSubstr(mistake.second));
  }
}

TEST(Refusal, OfExpressionsThatWouldMislead) {
  const Mistakes mistakes{
      {"0,5", "write a half as 0.5"},
      {"x=3", "== to compare"},
      {"0.3 < x < 0.6", "a < x && x < b"},
      {"2*(0 <= sin(y) <= 1)", "a < x && x < b"},
      {"x**2", "x^2"},
      {"2*Pi", R"(did you mean "pi"?)"},
      {"z", "under [constants]"},
      {"sine(x)", "misspelt"},
      {"2·x", "plain ASCII"},
      {"", "empty"},
  };
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(refusal([&] { parsed("", {"equation.source=" + mistake.first}); }),
                HasSubstr(mistake.second));
  }
}

TEST(Refusal, OfAnOverrideThatMisspellsAConstant) {
  const std::string file = "[constants]\nsigma = 1";
  EXPECT_THAT(refusal([&] {
                parsed(file, {"constants.sigm=2", "equation.source=sigma"});
              }),
              HasSubstr(R"(no expression uses it; did you mean "sigma"?)"));
  EXPECT_EQ(parsed(file, {"constants.n=5", "grid.cells=['2*n', 1]"}).grid.x.cells, 10);
}

TEST(Refusal, OfAnOverrideThatMisspellsData) {
  const std::string file = "[data]\nrock = { file = 'a.h5', dataset = 'f' }";
  EXPECT_THAT(refusal([&] { parsed(file, {"data.rokc={ file = 'b.h5', dataset = 'rokc' }"}); }),
              HasSubstr(R"(no expression uses it; did you mean "rock"?)"));
  const Config config = parsed(file, {"constants.step=5", "data.rock.select.time=step"});
  EXPECT_EQ(std::get<StoredArray>(config.data.at("rock").from).options.select.at("time"), 5);
}

TEST(Limits, AreExact) {
  const std::string longest =
      "equation.source=x" + std::string(max_expression_length - 3, ' ') + "+1";
  EXPECT_NO_THROW(parsed("", {longest}));
  EXPECT_THAT(refusal([&] { parsed("", {longest + "0"}); }), HasSubstr("10000 characters"));

  const std::string padding(max_input_bytes - small_grid.size(), '#');
  EXPECT_NO_THROW(parsed(padding));
  EXPECT_THAT(refusal([&] { parsed(padding + "#"); }), HasSubstr("1 MiB"));

  std::string constants = "[constants]\n";
  for (std::size_t n = 0; n < max_constants; ++n) constants += fmt::format("c{} = 1\n", n);
  EXPECT_NO_THROW(parsed(constants));
  EXPECT_THAT(refusal([&] { parsed(constants + "more = 1"); }), HasSubstr("at most 1000"));
}

TEST(Limits, KeepDeepNestingFromOverflowingTheStack) {
  std::string key;
  while (key.size() < max_input_bytes / 2) key += "a.";
  EXPECT_THAT(refusal([&] { parsed(key + "a = 1"); }), HasSubstr("dots"));
  EXPECT_THAT(refusal([&] { parsed("", {key + "a=1"}); }), HasSubstr("dots"));
  EXPECT_THAT(refusal([&] { parsed(key.substr(0, 19'998) + "a = 1"); }), HasSubstr("unknown key"));
  EXPECT_THAT(refusal([] { parsed("x = " + std::string(100'000, '[')); }), HasSubstr("not valid"));
}

}  // namespace
}  // namespace halolab::testing
