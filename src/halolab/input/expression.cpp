#include "halolab/input/expression.hpp"

#include <fmt/core.h>
#include <muParser.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <numbers>
#include <string_view>

#include "halolab/error.hpp"
#include "halolab/input/spelling.hpp"

namespace halolab {
namespace {

[[noreturn]] void refuse_formula(const std::string& text, std::string_view reason) {
  throw Error(Fault::input, fmt::format("in {}: {}", in_quotes(text), reason));
}

constexpr std::string_view comparison_signs = "<>!=";

bool is_one_of(std::string_view characters, char c) {
  return characters.find(c) != std::string_view::npos;
}

// muparser would take "x = 3" as an assignment, and carry on.
bool assigns(std::string_view text) {
  for (std::size_t n = 0; n < text.size(); ++n) {
    if (!is_one_of(comparison_signs, text[n])) continue;
    if (text.substr(n + 1, 1) == "=") {
      ++n;
    } else if (text[n] == '=') {
      return true;
    }
  }
  return false;
}

// muparser would take "0.3 < x < 0.6" as "(0.3 < x) < 0.6", which is true only outside that range.
bool chains_comparisons(std::string_view text) {
  std::vector<int> comparisons{0};  // in the current operand, for each open bracket
  char previous = ' ';
  for (const char c : text) {
    if (c == '(') comparisons.push_back(0);
    if (c == ')' && comparisons.size() > 1) comparisons.pop_back();
    if (is_one_of("&|?:,", c)) comparisons.back() = 0;
    const bool compares = is_one_of(comparison_signs, c) && !is_one_of(comparison_signs, previous);
    if (compares && ++comparisons.back() > 1) return true;
    previous = c;
  }
  return false;
}

void check_characters(const std::string& text) {
  if (text.size() > max_expression_length) {
    refuse_formula(text, fmt::format("an expression can have {} characters, and this has {}",
                                     max_expression_length, text.size()));
  }
  const auto foreign = std::find_if(text.begin(), text.end(), [](unsigned char c) {
    return c == '"' || (std::isprint(c) == 0 && std::isspace(c) == 0);
  });
  if (foreign != text.end()) {
    refuse_formula(text, fmt::format("character {} has no meaning here; write plain ASCII, as in "
                                     "\"-2*pi*x^2\"",
                                     foreign - text.begin() + 1));
  }
  if (assigns(text)) refuse_formula(text, "write only the value, and == to compare");
  if (chains_comparisons(text)) refuse_formula(text, "write a < x < b as a < x && x < b");
  // Newer muparsers have it.
  if (text.find("rnd(") != std::string::npos) refuse_formula(text, "rnd() would differ by rank");
  if (text.find("**") != std::string::npos) refuse_formula(text, "write a power as x^2");
}

// A NaN must reach the check of the field's values, wherever it stands among the arguments.
template <class Before>
double first_by(const double* values, int count) {
  if (count == 0) throw mu::ParserError("min and max need an argument");
  const double* const end = values + count;
  const double* const nan = std::find_if(values, end, [](double v) { return std::isnan(v); });
  return nan != end ? *nan : *std::min_element(values, end, Before{});
}

// muparser lacks these, or has formulas of its own, which lose digits, overflow or drop a NaN.
void define_functions(mu::Parser& parser) {
  // clang-format off
  parser.DefineFun("asinh", +[](double v) { return std::asinh(v); });
  parser.DefineFun("acosh", +[](double v) { return std::acosh(v); });
  parser.DefineFun("atanh", +[](double v) { return std::atanh(v); });
  parser.DefineFun("erf",   +[](double v) { return std::erf(v); });
  parser.DefineFun("erfc",  +[](double v) { return std::erfc(v); });
  parser.DefineFun("log2",  +[](double v) { return std::log2(v); });
  parser.DefineFun("rint",  +[](double v) { return std::rint(v); });
  parser.DefineFun("abs",   +[](double v) { return std::abs(v); });
  parser.DefineFun("sign",  +[](double v) { return v > 0 ? 1.0 : v < 0 ? -1.0 : std::abs(v); });
  // clang-format on
  parser.DefineFun("min", first_by<std::less<>>);
  parser.DefineFun("max", first_by<std::greater<>>);
}

std::vector<std::string> free_names_in(mu::Parser& parser, const std::string& text) {
  check_characters(text);
  // The optimiser cuts constant operands of && and || to integers, which makes 0.5 false.
  parser.EnableOptimizer(text.find_first_of("&|") == std::string::npos);
  parser.DefineConst("pi", std::numbers::pi);
  parser.DefineConst("_pi", std::numbers::pi);  // muparser's own has only 13 digits
  define_functions(parser);
  std::vector<std::string> found;
  try {
    parser.SetExpr(text);
    for (const auto& used : parser.GetUsedVar()) found.push_back(used.first);
  } catch (const mu::ParserError& error) {
    // A misspelt function is read as a name, and the bracket after it gets the blame.
    const bool after_name = error.GetCode() == mu::ecUNEXPECTED_PARENS && error.GetToken() == "(";
    refuse_formula(text, error.GetMsg() + (after_name ? "; is the function before it misspelt, "
                                                        "or a * missing?"
                                                      : ""));
  }
  return found;
}

[[noreturn]] void refuse_name(const std::string& text, const std::string& unknown,
                              const Constants& constants, const std::vector<std::string>& data) {
  if (unknown == "u") {
    refuse_formula(text,
                   "u is the solution, and an expression cannot depend on it; only x, y, "
                   "constants and data are known before the solve");
  }
  std::vector<std::string> known{"x", "y", "pi"};
  for (const auto& constant : constants) known.push_back(constant.first);
  known.insert(known.end(), data.begin(), data.end());
  const std::string advice =
      closest(unknown, known) ? suggestion(unknown, known) : "define it under [constants]";
  refuse_formula(text, fmt::format("unknown name {}; {}", in_quotes(unknown), advice));
}

}  // namespace

struct Expression::Parts {
  mu::Parser parser;
  std::vector<double> variables;  // x, y, and then the data
  std::vector<std::string> data;
  Variation may_vary{false, false};
};

Expression::Expression(const std::string& text, const Constants& constants,
                       const std::vector<std::string>& data)
    : parts_(std::make_unique<Parts>()) {
  mu::Parser& parser = parts_->parser;
  try {
    const std::vector<std::string> names = free_names_in(parser, text);
    std::vector<double>& variables = parts_->variables;
    variables.resize(first_data_variable + names.size());
    for (const std::string& used : names) {
      parts_->may_vary.x |= used != "y" && !constants.contains(used);
      parts_->may_vary.y |= used != "x" && !constants.contains(used);
      if (used == "x" || used == "y") {
        parser.DefineVar(used, &variables[used == "x" ? x_variable : y_variable]);
      } else if (constants.contains(used)) {
        parser.DefineConst(used, constants.at(used));
      } else if (std::find(data.begin(), data.end(), used) != data.end()) {
        parser.DefineVar(used, &variables[first_data_variable + parts_->data.size()]);
        parts_->data.push_back(used);
      } else {
        refuse_name(text, used, constants, data);
      }
    }
    parser.Eval();  // compiles it
  } catch (const mu::ParserError& error) {
    refuse_formula(text, error.GetMsg());
  }
  // muparser would take "0,5" as a list, and give its last value.
  if (parser.GetNumResults() != 1) {
    refuse_formula(text, "a comma only separates a function's arguments; write a half as 0.5");
  }
}

Expression::~Expression() = default;

bool Expression::is_constant() const { return !may_vary().x && !may_vary().y; }
Variation Expression::may_vary() const { return parts_->may_vary; }
const std::vector<std::string>& Expression::data() const { return parts_->data; }

double Expression::operator()(double x, double y) {
  parts_->variables[x_variable] = x;
  parts_->variables[y_variable] = y;
  return parts_->parser.Eval();
}

void Expression::tabulate(const Lattice& lattice) const {
  halolab::tabulate(parts_->parser.GetByteCode(), parts_->variables.data(), lattice);
}

Expression expression_in(const Config& config, const std::string& text) {
  std::vector<std::string> data;
  for (const auto& item : config.data) data.push_back(item.first);
  return {text, config.constants, data};
}

std::vector<std::string> free_names(const std::string& text) {
  mu::Parser parser;
  return free_names_in(parser, text);
}

bool is_name_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

bool is_free_name(const std::string& name) {
  mu::Parser parser;
  define_functions(parser);
  constexpr std::size_t longest_name = 64;
  return !name.empty() && name.size() <= longest_name &&
         std::isalpha(static_cast<unsigned char>(name.front())) != 0 &&
         std::all_of(name.begin(), name.end(), is_name_character) && name != "x" && name != "y" &&
         name != "pi" && !parser.GetFunDef().contains(name);
}

}  // namespace halolab
