#pragma once

#include "halolab/solver/kernels/pass.hpp"

// What a geometric cycle does on each of its visits to a level.
namespace halolab {

enum class Visit {
  down,    // smooths from zero, and restricts
  up,      // prolongs, and smooths
  first,   // both, as full multigrid does where it first reaches a level
  finest,  // the same with twice the sweeps, between two cycles; it also measures the residual
};

// A smoother whose weight changes from one half-sweep to the next is a polynomial, and can damp
// more kinds of error than any single weight.
struct SmootherWeights {
  Omegas down;
  Omegas up;
  Omegas first;
  Omegas finest;
};

// They act together, and suit this cycle: after a change to it, scripts/tune-smoother finds others.
inline constexpr SmootherWeights tuned_weights{
    .down = {1.39, 1.20, 0.87, 1.02},
    .up = {1.52, 1.63, 1.25, 0.92},
    .first = {1.61, 0.93, 0.69, 1.34},
    .finest = {1.23, 0.99, 1.24, 1.47, 1.20, 1.43, 0.99, 0.96},
};

// The tuned weights, in every program but the tuner.
const SmootherWeights& smoother_weights();

// For a level that can coarsen.
Stages stages_of(Visit visit, const Geometry& geometry, const Medium& medium);
// For the one that cannot. It has one cell, or up to four in a singular problem.
Stages stages_of_coarsest(const Geometry& geometry);

}  // namespace halolab
