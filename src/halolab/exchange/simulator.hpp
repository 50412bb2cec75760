#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "halolab/exchange/deadlock/cycle.hpp"
#include "halolab/exchange/links.hpp"
#include "halolab/exchange/schedule.hpp"
#include "halolab/mesh/nodes.hpp"

namespace halolab {

// A message takes latency + bytes / bandwidth, and a rank's sends share its bandwidth.
struct Network {
  double latency = 0.0;
  double bandwidth = std::numeric_limits<double>::infinity();
};

// The networks between all pairs of ranks.
struct Interconnect {
  Network on_node;
  Network off_node = on_node;
  const Nodes* nodes = nullptr;  // without them, all ranks share a node

  const Network& between(int rank, int peer) const {
    return nodes == nullptr || nodes->together(rank, peer) ? on_node : off_node;
  }
};

struct Playback {
  Cycle cycle;            // if there is one, the next two mean nothing
  int longest_chain = 0;  // of messages that each had to wait for the one before
  double seconds = 0.0;
  bool has_buffered = false;  // whether the eager limit let any send go ahead

  bool deadlocks() const { return !cycle.empty(); }
};

// Plays one exchange on all ranks, without MPI, in time and memory that grow linearly with them.
class Simulator {
 public:
  // The decomposition must outlive the simulator. Throws unless every schedule sends and receives
  // once on each link, and waits for all of it.
  Simulator(const Pattern& pattern, const ModeSpec& mode);

  // A standard send of up to `eager_limit` bytes completes without its receive.
  Playback play(std::int64_t eager_limit, const Interconnect& interconnect = {}) const;
  Playback play_unbuffered(const Interconnect& interconnect = {}) const {
    return play(0, interconnect);
  }
  // Whether every rank takes the same steps in both.
  bool has_steps_of(const Simulator& other) const {
    return steps_ == other.steps_ && starts_ == other.starts_;
  }

 private:
  class Play;

  // A link, in a quarter of the space.
  struct Wire {
    int peer = 0;
    std::uint32_t bytes = 0;
  };

  Pattern pattern_;
  std::vector<PerSide<Wire>> wires_;
  std::vector<Step> steps_;          // of all ranks, end to end
  std::vector<std::size_t> starts_;  // of each rank's steps, and then their end
};

}  // namespace halolab
