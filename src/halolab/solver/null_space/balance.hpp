#pragma once

#include <optional>
#include <string>

#include "halolab/field/statistics.hpp"
#include "halolab/solver/assembly/walls.hpp"
#include "halolab/solver/null_space/pockets.hpp"

namespace halolab {

// Collective. Where nothing holds u, there is a steady state only if b adds up to zero. Throws if
// it is further from that than `remove_mean` allows. b has its Neumann values, and these totals.
// Returns the main pocket's imbalance, if that deserves a warning.
std::optional<double> check_balance(const Level& level, RemoveMean remove_mean, const Walls& walls,
                                    Pockets& pockets, const System& system, const Totals& totals);

std::string imbalance_warning(double imbalance, double mean_removed);

}  // namespace halolab
