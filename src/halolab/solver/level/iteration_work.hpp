#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "halolab/solver/model/equation.hpp"
#include "halolab/solver/model/texture.hpp"

// What an average iteration does, checks included, counted without doing it. Needs no MPI.
namespace halolab {

struct LevelWork {
  Distribution distribution;
  Ghosts ghosts = Ghosts::with_corners;
  double exchanges = 0.0;
  double hideable = 0.0;          // those of them that `overlap` computes beside
  double passes = 0.0;            // over its memory, each as dear as a Jacobi sweep's
  double updates = 0.0;           // of each cell, each as dear as a Jacobi sweep's arithmetic
  double extra_rings = 0.0;       // of neighbours' cells that an average update repeats
  bool agglomerates = false;      // its cells come from more ranks than work on it, and go back
  double doubles_a_cell = 1.0;    // the size of a cell in all the arrays that an update writes
  double least_seconds = 0.0;     // that the busiest rank computes, however fast it is
  double overlapped_share = 1.0;  // of the computing, in passes that follow a hideable exchange
};

// Work on whole lines. The cells move from the tiles to slabs and back, and a binary tree joins the
// slabs' blocks in pairs.
struct SlabWork {
  Along along;
  double updates;           // of each cell of a slab, as for a level
  double updates_a_pair;    // of each cell of one line
  std::int64_t bytes_up;    // of a message towards the tree's root
  std::int64_t bytes_down;  // and of its answer
};

struct IterationWork {
  std::vector<LevelWork> levels;  // the finest first
  double reductions = 0.0;
  std::optional<SlabWork> slabs{};
  CouplingSample couplings{};  // of the finest level

  // Its ranks are those of the last level, or fewer.
  LevelWork& add_level(const Distribution& distribution, Ghosts needed) {
    const auto tiles = [](const Distribution& each) {
      return each.decomposition.x.tiles() * each.decomposition.y.tiles();
    };
    const bool agglomerates = tiles(distribution) < tiles(levels.back().distribution);
    levels.push_back(
        {.distribution = distribution, .ghosts = needed, .agglomerates = agglomerates});
    return levels.back();
  }
};

}  // namespace halolab
