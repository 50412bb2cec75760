#pragma once

#include <string>
#include <vector>

#include "compare/compare.hpp"

namespace halolab::app {

// What a slower row spends most of its extra time on.
struct Loss {
  std::string cause;  // as in "waiting for messages"
  double seconds;     // an iteration, beyond those of the faster row
};

Loss main_loss(const ComparedRow& slower, const ComparedRow& faster);

// What a comparison comes to. The rows belong to it.
struct CompareVerdict {
  const ComparedRow* best = nullptr;
  std::vector<const ComparedRow*> tied;  // the other safe rows in its place
  // The input's own choice, with the halo that `run` would use if that was timed.
  const ComparedRow* own = nullptr;
  // A row to explain the best one's lead by: the input's own, or else the slowest.
  const ComparedRow* beaten = nullptr;
};

// Its `best` is null, and the rest empty, if no row can be recommended. Needs no MPI.
CompareVerdict verdict_on(const Comparison& comparison, const Workload& workload);

}  // namespace halolab::app
