#pragma once

#include <cmath>

#include "halolab/mpi/communicator.hpp"
#include "halolab/solver/model/equation.hpp"
#include "halolab/solver/operator/metric.hpp"

namespace halolab {

// The ranges of an equation's coefficients wherever they are read, which set how many iterations
// are enough, and how small a residual must be.
struct Material {
  double least_k = 1.0;  // above zero, in either direction
  double most_k = 1.0;
  bool has_closed_faces = false;  // k is zero somewhere
  double least_c = 0.0;
  double most_c = 0.0;
  bool has_regions = false;
  // As the metric has them.
  double least_weight = 1.0;
  double least_coupling = 1.0;
  double most_coupling = 1.0;

  bool uniform() const {
    return least_k == most_k && !has_closed_faces && least_coupling == most_coupling;
  }
  // Whether some cells may have no equation.
  bool has_holes() const { return has_closed_faces || has_regions; }
  double typical_k() const {
    return least_k == most_k ? least_k : std::sqrt(most_k) * std::sqrt(least_k);
  }
  // How many times more sweeps than in a uniform material to allow. Holes make paths longer.
  double slowdown() const {
    return most_k / least_k * most_coupling / least_coupling * (has_closed_faces ? 1000 : 1);
  }
};

// Other than 0 in the regions that are held at their faces, whose k is never read.
Coefficient regions_without_k(const Equation& equation);

// A k below this counts as zero.
double least_open_k(const Outline& outline);

// Collective. Makes that so in the equation's fields, and throws if there is nothing to solve, or
// if k is beyond what doubles can hold.
Material material_of(const mpi::Communicator& comm, const Box& tile, const Equation& equation,
                     const Metric& metric);

}  // namespace halolab
