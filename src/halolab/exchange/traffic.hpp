#pragma once

#include <cstdint>

#include "halolab/exchange/links.hpp"
#include "halolab/mesh/nodes.hpp"

namespace halolab {

// The messages of one exchange, over all ranks.
struct Traffic {
  Halo halo{};
  Ghosts ghosts = Ghosts::without_corners;
  Corners corners = Corners::messages;
  std::int64_t messages = 0;
  std::int64_t bytes = 0;
  std::int64_t off_node_messages = 0;
  std::int64_t off_node_bytes = 0;
  int most_messages_of_a_rank = 0;
  std::int64_t smallest_message = 0;  // bytes
  std::int64_t largest_message = 0;
};

// Needs no MPI.
Traffic count_traffic(const Pattern& pattern, const Nodes& nodes = {});

}  // namespace halolab
