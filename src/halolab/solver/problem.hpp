#pragma once

#include <optional>
#include <vector>

#include "halolab/exchange/options.hpp"
#include "halolab/field/field.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/solver/boundary.hpp"

namespace halolab {

// The left-hand side of -div(k grad u) = f.
struct Equation {
  Grid grid;
  Boundaries boundaries;
  double uniform_k = 1.0;
  std::optional<Field> varying_k;  // takes the place of uniform_k; the solver fills its halo
};

// Boundary values at the faces of this rank's tile, in order along each edge. An edge that is
// empty has zeros; one that is not on a wall is ignored.
using WallValues = PerEdge<std::vector<double>>;

// How a problem is spread over the ranks. Its fields have this rank's tile and this halo.
struct Distribution {
  Decomposition decomposition;
  int halo = 1;
  ExchangeOptions exchange;
};

}  // namespace halolab
