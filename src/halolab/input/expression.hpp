#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "halolab/input/config.hpp"
#include "halolab/input/tabulate.hpp"

namespace halolab {

inline constexpr std::size_t max_expression_length = 10'000;
inline constexpr std::size_t max_constants = 1000;

// A formula in x, y and data. Parts that use none of them are worked out once.
class Expression {
 public:
  // `data` are the names that it may use for datasets. Throws an Error that says what is wrong with
  // the text.
  Expression(const std::string& text, const Constants& constants,
             const std::vector<std::string>& data = {});
  ~Expression();

  // Whether it uses none of x, y and data.
  bool is_constant() const;
  Variation may_vary() const;
  // The data that it does use, in the order that a Lattice must have them in.
  const std::vector<std::string>& data() const;
  // Only for one without data.
  double operator()(double x, double y);
  // Far faster than point by point, and threads may share it.
  void tabulate(const Lattice& lattice) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// In the config's constants and data. Throws as an Expression does.
Expression expression_in(const Config& config, const std::string& text);

// The names in a formula, other than functions and pi.
std::vector<std::string> free_names(const std::string& text);

bool is_name_character(unsigned char c);

// Whether formulas can spell this name, and give it no meaning of their own.
bool is_free_name(const std::string& name);
inline constexpr std::string_view naming_rule =
    "is a letter and then letters, digits or _, and is not x, y, pi or a function";

}  // namespace halolab
