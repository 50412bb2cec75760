#pragma once

#include <cstddef>
#include <vector>

namespace mu {
class ParserByteCode;
}

namespace halolab {

// A dataset's value at (xs[i], ys[j]) is values[j * pitch + i], and NaN where it is missing.
struct LatticeData {
  const double* values = nullptr;
  std::ptrdiff_t pitch = 0;
};

// Where a formula is evaluated: the value at (xs[i], ys[j]) goes to values[j * pitch + i].
struct Lattice {
  const std::vector<double>& xs;
  const std::vector<double>& ys;
  double* values = nullptr;
  std::ptrdiff_t pitch = 0;
  std::vector<LatticeData> data{};
};

// A compiled formula reads its variables from one array, at these places.
inline constexpr std::ptrdiff_t x_variable = 0;
inline constexpr std::ptrdiff_t y_variable = 1;
inline constexpr std::ptrdiff_t first_data_variable = 2;

// Runs muparser's compiled form of a formula on whole rows rather than single points, and works out
// what depends only on x once a column, and only on y once a row. Point by point, a product of two
// sines takes as long as the solve. A result that depends on a missing value is NaN.
void tabulate(const mu::ParserByteCode& code, const double* variables, const Lattice& lattice);

}  // namespace halolab
