#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "halolab/input/config.hpp"
#include "halolab/input/tabulate.hpp"

namespace halolab {

inline constexpr std::size_t max_expression_length = 10'000;
inline constexpr std::size_t max_constants = 1000;

// A formula in x and y. Parts that use neither are worked out once.
class Expression {
 public:
  // Throws an Error that says what is wrong with the text.
  Expression(const std::string& text, const Constants& constants);
  ~Expression();

  bool uses_x() const;
  bool uses_y() const;
  double operator()(double x, double y);
  // Far faster than point by point, and threads may share it.
  void tabulate(const Lattice& lattice) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// The names in a formula, other than functions and pi.
std::vector<std::string> free_names(const std::string& text);

bool is_name_character(unsigned char c);

// Whether formulas can spell this name, and give it no meaning of their own.
bool can_name_a_constant(const std::string& name);

}  // namespace halolab
