#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/assembly/reaction.hpp"
#include "halolab/solver/assembly/walls.hpp"
#include "halolab/solver/null_space/pockets.hpp"

// What a solve does to its source and its guess before the first iteration.
namespace halolab {

// What was learnt while f was turned into b.
struct RightHandSide {
  double scale = 0.0;  // what the relative tolerance multiplies
  // The integrals of f, less any mean that was removed, and of |f|.
  double source_total = 0.0;
  double source_magnitude = 0.0;
  double mean_removed = 0.0;  // which made a singular problem unsolvable
  // The integral of the magnitude of what b lost to weights, Neumann values and a mean.
  double rounding = 0.0;
  // The answer, if nothing drives a flow. No tolerance relative to its range could be met.
  std::optional<double> flat_answer;
  std::vector<std::string> warnings;
  // This rank's largest |b|, which is the residual of a zero guess, if it was seen on the way.
  std::optional<mpi::Located> largest;
};

// Collective. The system's b brings f, and the walls must have their values. What rounding takes
// from b is added to `leftovers`, if those have data.
RightHandSide build_right_hand_side(const Level& level, const Material& material,
                                    const Walls& walls, RemoveMean remove_mean, Pockets& pockets,
                                    const System& system, Cells leftovers);

// Collective. A guess at the wrong datum costs iterations, and digits all through the solve. This
// adds the constant that mends that, outside the pockets. A guess that is near the datum stays.
void move_guess_to_datum(const Level& level, System& system, const Walls& walls,
                         const Reaction& reaction, const Pockets& pockets, double source_total);

}  // namespace halolab
