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

// muparser has formulas of its own for these, which lose digits, overflow or drop a NaN.
void replace_functions(mu::Parser& parser) {
  // clang-format off
  parser.DefineFun("asinh", +[](double v) { return std::asinh(v); });
  parser.DefineFun("acosh", +[](double v) { return std::acosh(v); });
  parser.DefineFun("atanh", +[](double v) { return std::atanh(v); });
  parser.DefineFun("log2",  +[](double v) { return std::log2(v); });
  parser.DefineFun("rint",  +[](double v) { return std::rint(v); });
  parser.DefineFun("abs",   +[](double v) { return std::abs(v); });
  parser.DefineFun("sign",  +[](double v) { return v > 0 ? 1.0 : v < 0 ? -1.0 : std::abs(v); });
  // clang-format on
  parser.DefineFun("min", first_by<std::less<>>);
  parser.DefineFun("max", first_by<std::greater<>>);
}

void prepare(mu::Parser& parser, const std::string& text) {
  // The optimiser cuts constant operands of && and || to integers, which makes 0.5 false.
  parser.EnableOptimizer(text.find_first_of("&|") == std::string::npos);
  parser.DefineConst("pi", std::numbers::pi);
  parser.DefineConst("_pi", std::numbers::pi);  // muparser's own has only 13 digits
  replace_functions(parser);
}

std::vector<std::string> free_names_in(mu::Parser& parser, const std::string& text) {
  check_characters(text);
  prepare(parser, text);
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
                              const Constants& constants) {
  if (unknown == "u") {
    refuse_formula(text,
                   "u is the solution, and an expression cannot depend on it; only x, y and "
                   "constants are known before the solve");
  }
  std::vector<std::string> known{"x", "y", "pi"};
  for (const auto& constant : constants) known.push_back(constant.first);
  const std::string advice =
      closest(unknown, known) ? suggestion(unknown, known) : "define it under [constants]";
  refuse_formula(text, fmt::format("unknown name {}; {}", in_quotes(unknown), advice));
}

}  // namespace

struct Expression::Parts {
  mu::Parser parser;
  double x = 0.0;
  double y = 0.0;
  bool uses_x = false;
  bool uses_y = false;
};

Expression::Expression(const std::string& text, const Constants& constants)
    : parts_(std::make_unique<Parts>()) {
  mu::Parser& parser = parts_->parser;
  try {
    for (const std::string& used : free_names_in(parser, text)) {
      if (used == "x") {
        parts_->uses_x = true;
        parser.DefineVar(used, &parts_->x);
      } else if (used == "y") {
        parts_->uses_y = true;
        parser.DefineVar(used, &parts_->y);
      } else if (constants.contains(used)) {
        parser.DefineConst(used, constants.at(used));
      } else {
        refuse_name(text, used, constants);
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

bool Expression::uses_x() const { return parts_->uses_x; }
bool Expression::uses_y() const { return parts_->uses_y; }

double Expression::operator()(double x, double y) {
  parts_->x = x;
  parts_->y = y;
  return parts_->parser.Eval();
}

void Expression::tabulate(const Lattice& lattice) const {
  halolab::tabulate(parts_->parser.GetByteCode(), &parts_->x, lattice);
}

std::vector<std::string> free_names(const std::string& text) {
  mu::Parser parser;
  return free_names_in(parser, text);
}

bool is_name_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

bool can_name_a_constant(const std::string& name) {
  constexpr std::size_t longest_name = 64;
  return !name.empty() && name.size() <= longest_name &&
         std::isalpha(static_cast<unsigned char>(name.front())) != 0 &&
         std::all_of(name.begin(), name.end(), is_name_character) && name != "x" && name != "y" &&
         name != "pi" && !mu::Parser().GetFunDef().contains(name);
}

}  // namespace halolab
