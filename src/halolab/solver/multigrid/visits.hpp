#pragma once

#include "halolab/solver/passes/pass.hpp"

// What a geometric cycle does on each of its visits to a level.
namespace halolab {

enum class Visit {
  down,    // smooths from zero, and restricts
  up,      // prolongs, and smooths
  turn,    // both, as full multigrid does where it first reaches a level
  finest,  // the same with twice the sweeps, between two cycles; it also measures the residual
};

// For a level that can coarsen.
Stages stages_of(Visit visit, const Geometry& geometry, const Medium& medium);
// For the one that cannot. It has one cell, or up to four in a singular problem.
Stages stages_of_coarsest(const Geometry& geometry);

}  // namespace halolab
