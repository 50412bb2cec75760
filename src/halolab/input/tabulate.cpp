#include "halolab/input/tabulate.hpp"

#include <muParser.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <vector>

#include "halolab/error.hpp"

namespace halolab {
namespace {

// One operation of a formula, and its results along a strip of one row.
struct Term {
  const mu::SToken* token = nullptr;
  std::vector<const double*> operands{};
  std::array<bool, 2> varies{};  // along the row, of the first two operands
  bool uses_x = false;
  bool uses_y = false;
  bool uses_data = false;
  const LatticeData* data = nullptr;  // for a term that reads a dataset
  bool read_along_row = true;         // or else its first value stands for all
  std::vector<double> values;
};

constexpr std::size_t strip_width = 512;  // so that a formula's terms stay in cache

bool reads_variable(const mu::SToken& token) {
  return token.Cmd == mu::cmVAR || (token.Cmd >= mu::cmVARPOW2 && token.Cmd <= mu::cmVARMUL);
}

int operand_count(const mu::SToken& token) {
  if (token.Cmd == mu::cmVAL || reads_variable(token)) return 0;
  if (token.Cmd == mu::cmFUNC) return std::abs(token.Fun.argc);  // negative if it takes any number
  return token.Cmd == mu::cmENDIF ? 3 : 2;
}

// Operands come before their users. Both branches of `a ? b : c` are evaluated, and one is kept.
std::vector<Term> terms_of(const mu::ParserByteCode& code, const double* variables,
                           const Lattice& lattice) {
  std::vector<Term> terms;
  std::vector<std::size_t> stack;
  for (const mu::SToken* token = code.GetBase(); token->Cmd != mu::cmEND; ++token) {
    if (token->Cmd == mu::cmIF || token->Cmd == mu::cmELSE) continue;
    Term term{.token = token, .values = std::vector<double>(strip_width)};
    if (reads_variable(*token)) {
      const std::ptrdiff_t variable = token->Val.ptr - variables;
      term.uses_x = variable != y_variable;
      term.uses_y = variable != x_variable;
      term.uses_data = variable >= first_data_variable;
      if (term.uses_data) term.data = &lattice.data.at(variable - first_data_variable);
    }
    const std::size_t first = stack.size() - operand_count(*token);
    for (std::size_t n = first; n < stack.size(); ++n) {
      Term& operand = terms[stack.at(n)];
      operand.read_along_row =
          operand.uses_x || token->Cmd == mu::cmFUNC || token->Cmd == mu::cmENDIF;
      term.operands.push_back(operand.values.data());
      if (n - first < term.varies.size()) term.varies[n - first] = operand.uses_x;
      term.uses_x |= operand.uses_x;
      term.uses_y |= operand.uses_y;
      term.uses_data |= operand.uses_data;
    }
    stack.resize(first);
    stack.push_back(terms.size());
    terms.push_back(std::move(term));
  }
  return terms;
}

void call_function(const Term& term, double* out, std::size_t count) {
  const auto& function = term.token->Fun;
  const auto& in = term.operands;
  if (function.argc == 1) {
    std::transform(in[0], in[0] + count, out, [&](double a) { return function.cb.call_fun<1>(a); });
  } else if (function.argc == 2) {
    std::transform(in[0], in[0] + count, in[1], out,
                   [&](double a, double b) { return function.cb.call_fun<2>(a, b); });
  } else if (function.argc < 0) {
    std::vector<double> arguments(in.size());
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t n = 0; n < in.size(); ++n) arguments[n] = in[n][i];
      out[i] = function.cb.call_multfun(arguments.data(), -function.argc);
    }
  } else {
    throw Error(Fault::input, "a function must depend on its arguments alone");
  }
}

// `variable` holds x, y or data, for a term that reads one.
void evaluate(const Term& term, const double* variable, double* out, std::size_t count) {
  const auto& constant = term.token->Val;
  const auto& in = term.operands;
  const auto unary = [&](auto f) { std::transform(variable, variable + count, out, f); };
  const auto binary = [&](auto f) {
    if (!term.varies[0]) {
      std::transform(in[1], in[1] + count, out, [f, a = *in[0]](double b) { return f(a, b); });
    } else if (!term.varies[1]) {
      std::transform(in[0], in[0] + count, out, [f, b = *in[1]](double a) { return f(a, b); });
    } else {
      std::transform(in[0], in[0] + count, in[1], out, f);
    }
  };
  // clang-format off
  switch (term.token->Cmd) {
    case mu::cmVAL:     return void(std::fill_n(out, count, constant.data2));
    case mu::cmVAR:     return unary([](double v) { return v; });
    case mu::cmVARPOW2: return unary([](double v) { return v * v; });
    case mu::cmVARPOW3: return unary([](double v) { return v * v * v; });
    case mu::cmVARPOW4: return unary([](double v) { return v * v * v * v; });
    case mu::cmVARMUL:  return unary([&](double v) { return v * constant.data + constant.data2; });
    case mu::cmADD:     return binary(std::plus{});
    case mu::cmSUB:     return binary(std::minus{});
    case mu::cmMUL:     return binary(std::multiplies{});
    case mu::cmDIV:     return binary(std::divides{});
    case mu::cmPOW:     return binary([](double a, double b) { return std::pow(a, b); });
    case mu::cmLT:      return binary(std::less{});
    case mu::cmLE:      return binary(std::less_equal{});
    case mu::cmGT:      return binary(std::greater{});
    case mu::cmGE:      return binary(std::greater_equal{});
    case mu::cmEQ:      return binary(std::equal_to{});
    case mu::cmNEQ:     return binary(std::not_equal_to{});
    case mu::cmLAND:    return binary([](double a, double b) { return a != 0 && b != 0; });
    case mu::cmLOR:     return binary([](double a, double b) { return a != 0 || b != 0; });
    case mu::cmFUNC:    return call_function(term, out, count);
    case mu::cmENDIF:
      for (std::size_t i = 0; i < count; ++i) out[i] = in[0][i] != 0 ? in[1][i] : in[2][i];
      return;
    default: throw Error(Fault::input, "the expression uses an operation that fields cannot");
  }
  // clang-format on
}

// A condition would take a missing value for an ordinary one, and give a number. Its result is
// missing too, unless the other operand of && or || settles it.
void pass_on_missing(const Term& term, double* out, std::size_t count) {
  const mu::ECmdCode operation = term.token->Cmd;
  const bool is_choice = operation == mu::cmENDIF;
  const bool is_logic = operation == mu::cmLAND || operation == mu::cmLOR;
  constexpr std::array comparisons{mu::cmLT, mu::cmLE, mu::cmGT, mu::cmGE, mu::cmEQ, mu::cmNEQ};
  if (!is_choice && !is_logic && std::count(comparisons.begin(), comparisons.end(), operation) == 0)
    return;
  const auto settles = [&](double operand) {
    return is_logic && !std::isnan(operand) && (operand != 0) == (operation == mu::cmLOR);
  };
  for (std::size_t i = 0; i < count; ++i) {
    const double a = term.operands[0][term.varies[0] ? i : 0];
    const double b = is_choice ? a : term.operands[1][term.varies[1] ? i : 0];
    if (std::isunordered(a, b) && !settles(a) && !settles(b)) out[i] = NAN;
  }
}

// The `width` points of row j, from column `first`.
void evaluate_row(std::vector<Term>& terms, const Lattice& lattice, std::size_t first,
                  std::size_t j, std::size_t width) {
  double* const row = lattice.values + j * lattice.pitch + first;
  for (Term& term : terms) {
    if (!term.uses_y) continue;
    double* const out = &term == &terms.back() ? row : term.values.data();
    const double* const variable =
        term.data != nullptr ? term.data->values + j * term.data->pitch + first : &lattice.ys[j];
    evaluate(term, variable, out, term.uses_x ? width : 1);
    if (term.uses_data) pass_on_missing(term, out, width);
    if (!term.uses_x && term.read_along_row) std::fill_n(out + 1, width - 1, *out);
  }
  if (!terms.back().uses_y) std::copy_n(terms.back().values.data(), width, row);
}

}  // namespace

void tabulate(const mu::ParserByteCode& code, const double* variables, const Lattice& lattice) {
  std::vector<Term> terms = terms_of(code, variables, lattice);
  for (std::size_t first = 0; first < lattice.xs.size(); first += strip_width) {
    const std::size_t width = std::min(strip_width, lattice.xs.size() - first);
    for (Term& term : terms) {
      if (!term.uses_y) evaluate(term, &lattice.xs[first], term.values.data(), width);
    }
    for (std::size_t j = 0; j < lattice.ys.size(); ++j) {
      evaluate_row(terms, lattice, first, j, width);
    }
  }
}

}  // namespace halolab
