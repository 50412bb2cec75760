#pragma once

#include <cstdint>

#include "halolab/exchange/simulator.hpp"
#include "halolab/solver/cost.hpp"
#include "plan/machine.hpp"

namespace halolab {

// Seconds of an average iteration, on the rank with the largest tile.
struct IterationTime {
  double compute = 0.0;
  double exchange = 0.0;  // with packing and regrouping, and without what overlap hides
  double reduce = 0.0;

  double total() const { return compute + exchange + reduce; }
};

// Puts a price on a workload.
struct IterationModel {
  Interconnect interconnect;  // with nodes that the ranks fill in order
  std::int64_t eager_limit = 0;
  CellCosts cells{};
  bool varying = false;

  // Exchanges are played on an excerpt of the job. If the whole job has a longer chain of messages
  // on its finest level, `longest_chain` says so. The mode must not deadlock.
  IterationTime time_of(const IterationWork& work, int longest_chain = 0) const;
};

}  // namespace halolab
