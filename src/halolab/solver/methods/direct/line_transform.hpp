#pragma once

#include <memory>
#include <vector>

#include "halolab/solver/model/boundary.hpp"

namespace halolab::direct {

// Whether this build has FFTW. Without it, there is no LineTransform.
bool has_fftw();

// Between a line's cells and its modes: the sines and cosines that the second difference only
// scales, under the conditions at the line's ends. The modes lie in no useful order, and have no
// common scale.
class LineTransform {
 public:
  // What one thread needs to itself.
  class Scratch {
   public:
    explicit Scratch(int cells) : input_(cells / 4 + 1), output_(cells / 4 + 1) {}

    // Each holds a line of complex numbers.
    double* input() { return input_.front().values; }
    double* output() { return output_.front().values; }

   private:
    // FFTW's plans need the alignment that they were made with.
    struct alignas(64) CacheLine {
      double values[8];
    };

    std::vector<CacheLine> input_;
    std::vector<CacheLine> output_;
  };

  // Neither end may be a Robin side.
  static std::unique_ptr<LineTransform> make(int cells, BoundaryType lower, BoundaryType upper);
  virtual ~LineTransform() = default;

  // Each undoes the other, and may work in place.
  virtual void to_modes(const double* cells, double* modes, Scratch& scratch) const = 0;
  // It gives no -0, so that a solve from zero has the bits of one that adds to a guess of zeros.
  virtual void to_cells(const double* modes, double* cells, Scratch& scratch) const = 0;

  // Of minus the second difference, by mode. That of a constant is exactly 0.
  const std::vector<double>& eigenvalues() const { return eigenvalues_; }

 protected:
  std::vector<double> eigenvalues_;
};

}  // namespace halolab::direct
