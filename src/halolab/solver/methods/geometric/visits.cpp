#include "halolab/solver/methods/geometric/visits.hpp"

#include <cmath>

namespace halolab {
namespace {

// From 1 without a reaction to 0 where it dominates, and plain sweeps all but solve the level.
double share_of_diffusion(const Geometry& geometry, const Medium& medium) {
  const auto along = [&](const LevelAxis& axis) {
    return 2 * medium.k / std::pow(axis.spacing(), 2);
  };
  return 1 / (1 + medium.c / (along(geometry.x) + along(geometry.y)));
}

Omegas omegas_of(Visit visit) {
  const SmootherWeights& weights = smoother_weights();
  switch (visit) {
    case Visit::down:
      return weights.down;
    case Visit::up:
      return weights.up;
    case Visit::first:
      return weights.first;
    case Visit::finest:
      break;
  }
  return weights.finest;
}

}  // namespace

// Weak, so that the tuner can link this very library with weights of its own.
[[gnu::weak]] const SmootherWeights& smoother_weights() { return tuned_weights; }

Stages stages_of(Visit visit, const Geometry& geometry, const Medium& medium) {
  const Geometry coarse = coarsened(geometry);
  const bool halves_both = coarse.x.cells < geometry.x.cells && coarse.y.cells < geometry.y.cells;
  Stages stages{.prolong = visit != Visit::down,
                .omegas = omegas_of(visit),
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
