#pragma once

#include <memory>
#include <vector>

#include "halolab/solver/methods/direct/fourier.hpp"
#include "halolab/solver/model/boundary.hpp"

namespace halolab::direct {

// What minus the second difference multiplies a wave by, if so many halves of it fill a line.
double eigenvalue_of(double half_waves, int cells);

// Between a line's cells and its modes: the sines and cosines that the second difference only
// scales, under the conditions at the line's ends. The modes lie in no useful order, and have no
// common scale.
class LineTransform {
 public:
  // Neither end may be a Robin side.
  static std::unique_ptr<LineTransform> make(int cells, BoundaryType lower, BoundaryType upper);
  virtual ~LineTransform() = default;

  // Each undoes the other, and may work in place. The arrays must be as long as the line.
  virtual void to_modes(const double* cells, double* modes, FourierArrays& arrays) const = 0;
  // It gives no -0, so that a solve from zero has the bits of one that adds to a guess of zeros.
  virtual void to_cells(const double* modes, double* cells, FourierArrays& arrays) const = 0;

  // By mode. That of a constant is exactly 0.
  const std::vector<double>& eigenvalues() const { return eigenvalues_; }

 protected:
  std::vector<double> eigenvalues_;
};

}  // namespace halolab::direct
