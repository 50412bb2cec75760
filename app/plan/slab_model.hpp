#pragma once

#include <cstdint>

#include "halolab/mesh/nodes.hpp"
#include "plan/machine.hpp"
#include "workloads/workload.hpp"

namespace halolab::app {

// Of all ranks together.
struct MessageCount {
  std::int64_t count = 0;
  std::int64_t bytes = 0;
};

// An iteration's work on whole lines. It is the same in every mode and at every halo.
struct SlabModel {
  Along along;
  int blocks;
  int busy_ranks = 0;  // which have a block
  int busiest_rank = 0;
  int most_lines = 0;
  MessageCount transposes{};  // to the slabs and back
  MessageCount tree{};        // up and down
  int rounds_with_messages = 0;
  // The seconds of the rank with the most to do.
  double compute = 0.0;
  double exchange = 0.0;
};

// Its time grows with the blocks or the ranks, whichever are fewer.
SlabModel model_slabs(const SlabWork& work, const Decomposition& tiles, const Nodes& nodes,
                      const Machine& machine);

}  // namespace halolab::app
