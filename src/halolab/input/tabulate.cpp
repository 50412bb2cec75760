#include "halolab/input/tabulate.hpp"

#include <muParser.h>

#include <algorithm>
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
  std::vector<const double*> operands;
  bool uses_x = false;
  bool uses_y = false;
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
std::vector<Term> terms_of(const mu::ParserByteCode& code, const double* x) {
  std::vector<Term> terms;
  std::vector<std::size_t> stack;
  for (const mu::SToken* token = code.GetBase(); token->Cmd != mu::cmEND; ++token) {
    if (token->Cmd == mu::cmIF || token->Cmd == mu::cmELSE) continue;
    Term term{token, {}, false, false, std::vector<double>(strip_width)};
    if (reads_variable(*token)) (token->Val.ptr == x ? term.uses_x : term.uses_y) = true;
    const std::size_t first = stack.size() - operand_count(*token);
    for (std::size_t n = first; n < stack.size(); ++n) {
      const Term& operand = terms[stack.at(n)];
      term.operands.push_back(operand.values.data());
      term.uses_x |= operand.uses_x;
      term.uses_y |= operand.uses_y;
    }
    stack.resize(first);
    stack.push_back(terms.size());
    terms.push_back(std::move(term));
  }
  return terms;
}

void call_function(Term& term, std::size_t count) {
  const auto& function = term.token->Fun;
  std::vector<double> arguments(term.operands.size());
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t n = 0; n < arguments.size(); ++n) arguments[n] = term.operands[n][i];
    if (function.argc == 1) {
      term.values[i] = function.cb.call_fun<1>(arguments[0]);
    } else if (function.argc == 2) {
      term.values[i] = function.cb.call_fun<2>(arguments[0], arguments[1]);
    } else if (function.argc < 0) {
      term.values[i] = function.cb.call_multfun(arguments.data(), -function.argc);
    } else {
      throw Error(Fault::input, "a function must depend on its arguments alone");
    }
  }
}

// `variable` holds x or y, for a term that reads one.
void evaluate(Term& term, const double* variable, std::size_t count) {
  const auto& constant = term.token->Val;
  const auto& in = term.operands;
  double* const out = term.values.data();
  const auto unary = [&](auto f) { std::transform(variable, variable + count, out, f); };
  const auto binary = [&](auto f) { std::transform(in[0], in[0] + count, in[1], out, f); };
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
    case mu::cmFUNC:    return call_function(term, count);
    case mu::cmENDIF:
      for (std::size_t i = 0; i < count; ++i) out[i] = in[0][i] != 0 ? in[1][i] : in[2][i];
      return;
    default: throw Error(Fault::input, "the expression uses an operation that fields cannot");
  }
  // clang-format on
}

void evaluate_row(std::vector<Term>& terms, double y, std::size_t width) {
  for (Term& term : terms) {
    if (!term.uses_y) continue;
    evaluate(term, &y, term.uses_x ? width : 1);
    if (!term.uses_x) std::fill_n(term.values.begin() + 1, width - 1, term.values[0]);
  }
}

}  // namespace

void tabulate(const mu::ParserByteCode& code, const double* x, const Lattice& lattice) {
  std::vector<Term> terms = terms_of(code, x);
  for (std::size_t first = 0; first < lattice.xs.size(); first += strip_width) {
    const std::size_t width = std::min(strip_width, lattice.xs.size() - first);
    for (Term& term : terms) {
      if (!term.uses_y) evaluate(term, &lattice.xs[first], width);
    }
    for (std::size_t j = 0; j < lattice.ys.size(); ++j) {
      evaluate_row(terms, lattice.ys[j], width);
      std::copy_n(terms.back().values.data(), width, lattice.values + j * lattice.pitch + first);
    }
  }
}

}  // namespace halolab
