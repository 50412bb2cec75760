#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "bench/bench.hpp"
#include "bench/message_cost.hpp"

// What plain messages cost between pairs of ranks.
namespace halolab::bench {

inline constexpr int largest_probe = 4 << 20;

struct MeasuredLink {
  std::array<int, 2> ranks{};
  std::array<std::string, 2> hosts;
  bool on_node = true;
  std::int64_t eager_limit = 0;  // the most bytes, up to largest_probe, sent before their receive
  MessageCost cost;              // one way
  bool noisy = false;            // the time of its smallest or largest message is
};

// Collective; the result is on rank 0. The links are those of a ring that visits the nodes one
// after another, so their number is that of the ranks, and every host is on two that leave it.
std::vector<MeasuredLink> measure_links(const mpi::Communicator& comm, const Options& options);

// Adds the typical link on a node and between nodes, and the links much slower than their like.
void summarise_links(const std::vector<MeasuredLink>& links, Findings& findings);

}  // namespace halolab::bench
