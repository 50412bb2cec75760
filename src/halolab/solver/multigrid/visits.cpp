#include "halolab/solver/multigrid/visits.hpp"

#include <cmath>

namespace halolab {
namespace {

// A smoother whose weight changes from one half-sweep to the next is a polynomial, and can damp
// more kinds of error than any single weight. These are the result of a numerical search, which
// docs/numerics.md describes. They act together: change one, and the others need tuning again.
Omegas tuned_omegas(Visit visit) {
  switch (visit) {
    case Visit::down:
      return {1.39, 1.20, 0.87, 1.02};
    case Visit::up:
      return {1.52, 1.63, 1.25, 0.92};
    case Visit::turn:
      return {1.61, 0.93, 0.69, 1.34};
    case Visit::finest:
      break;
  }
  return {1.23, 0.99, 1.24, 1.47, 1.20, 1.43, 0.99, 0.96};
}

// From 1 without a reaction to 0 where it dominates, and plain sweeps all but solve the level.
double share_of_diffusion(const Geometry& geometry, const Medium& medium) {
  const auto along = [&](const LevelAxis& axis) {
    return 2 * medium.k / std::pow(axis.spacing(), 2);
  };
  return 1 / (1 + medium.c / (along(geometry.x) + along(geometry.y)));
}

}  // namespace

Stages stages_of(Visit visit, const Geometry& geometry, const Medium& medium) {
  const Geometry coarse = coarsened(geometry);
  const bool halves_both = coarse.x.cells < geometry.x.cells && coarse.y.cells < geometry.y.cells;
  Stages stages{.prolong = visit != Visit::down,
                .omegas = tuned_omegas(visit),
                .measure = visit == Visit::finest,
                .restrict = visit != Visit::up};
  // The weights suit diffusion on a level that coarsens both ways. Anywhere else, 1 is better.
  stages.omegas.temper(halves_both ? share_of_diffusion(geometry, medium) : 0.0);
  // Sweeps leave the residual on one colour, which is off centre in a pair of children. Half a
  // step more shares it with the other colour, and so turns the sum into full weighting.
  if (!halves_both && stages.restrict) stages.omegas.append(0.5);
  stages.half_sweeps = stages.omegas.size();
  return stages;
}

Stages stages_of_coarsest(const Geometry& geometry) {
  return {.half_sweeps = geometry.box().cells() == 1 ? 1 : 7};
}

}  // namespace halolab
