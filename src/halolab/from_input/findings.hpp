#pragma once

#include <string>
#include <utility>
#include <vector>

#include "halolab/input/config.hpp"
#include "halolab/solver/model/outcome.hpp"

// What a solve found, in the words of its input.
namespace halolab {

// Regions first, and then parts.
std::vector<std::pair<std::string, double>> named_flows(const Config& config, const Flows& flows);

std::string accuracy_text(const Accuracy& accuracy);

// What a user should know although the status does not show it.
std::vector<std::string> warnings_about(const Outcome& outcome);

}  // namespace halolab
