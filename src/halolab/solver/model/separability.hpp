#pragma once

#include <optional>
#include <string>

#include "halolab/solver/model/outline.hpp"

// A problem is separable along a direction if the operator does not vary along it, and sines and
// cosines meet the conditions at both of its ends. Each of those modes then has equations of its
// own, one for each line.
namespace halolab {

// What is in the way, as a clause of a message. A field that may vary is in the way.
std::optional<std::string> obstacle_to_separation(const Outline& outline, Along along);

// The same, if both directions have one.
std::optional<std::string> obstacle_to_separation(const Outline& outline);

}  // namespace halolab
