#pragma once

#include <optional>

#include "workloads/poisson/error_norms.hpp"
#include "workloads/run.hpp"

namespace halolab::app {

// What a solve found. It is the same on every rank.
struct Answer {
  Method method{};
  Outcome outcome;
  bool stagnated = false;  // it gave up with iterations to spare
  bool singular = false;
  Flows flows;
  std::optional<ErrorNorms> error;
};

// Gives the result its headline, lines and keys, and says why a solve fell short. The result must
// already have its ending and its files.
void describe(const Answer& answer, const Config& config, const Decomposition& tiles,
              RunResult& result);

}  // namespace halolab::app
