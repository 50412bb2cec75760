#pragma once

#include <cstddef>
#include <vector>

namespace mu {
class ParserByteCode;
}

namespace halolab {

// Where a formula is evaluated: the value at (xs[i], ys[j]) goes to values[j * pitch + i].
struct Lattice {
  const std::vector<double>& xs;
  const std::vector<double>& ys;
  double* values = nullptr;
  std::ptrdiff_t pitch = 0;
};

// Runs muparser's compiled form of a formula on whole rows rather than single points, and works out
// what depends only on x once a column, and only on y once a row. Point by point, a product of two
// sines takes as long as the solve. `x` is the address that the formula reads x from.
void tabulate(const mu::ParserByteCode& code, const double* x, const Lattice& lattice);

}  // namespace halolab
