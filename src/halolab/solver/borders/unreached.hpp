#pragma once

#include <optional>
#include <string>

#include "halolab/solver/assembly/walls.hpp"
#include "halolab/solver/borders/conditions.hpp"

// Conditions that holes and regions keep from every free cell, so that they have no effect. Both
// of these are collective.
namespace halolab {

// Names the walls and regions that were to hold u.
std::optional<std::string> warning_of_unreached(const Level& level, const Equation& equation,
                                                const Conditions& conditions);

// Throws if a wall was to bring a flow. `walls` must have these values.
void require_flows_to_arrive(const Level& level, const Conditions& conditions, const Walls& walls,
                             const WallValues& values);

}  // namespace halolab
