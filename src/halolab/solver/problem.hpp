#pragma once

#include <optional>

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

// How a problem is spread over the ranks. Its fields have this rank's tile and this halo.
struct Distribution {
  Decomposition decomposition;
  int halo = 1;
  ExchangeOptions exchange;
};

}  // namespace halolab
