#include "halolab/exchange/traffic.hpp"

#include <algorithm>

namespace halolab {

Traffic count_traffic(const Pattern& pattern) {
  Traffic traffic{pattern.halo, pattern.corners};
  for (int rank = 0; rank < pattern.decomposition.ranks(); ++rank) {
    const Links links(pattern, rank);
    traffic.most_messages_of_a_rank = std::max(traffic.most_messages_of_a_rank, links.size());
    for (const Link& link : links) {
      const bool first = traffic.messages++ == 0;
      traffic.bytes += link.bytes();
      traffic.largest_message = std::max(traffic.largest_message, link.bytes());
      if (first || link.bytes() < traffic.smallest_message) traffic.smallest_message = link.bytes();
    }
  }
  return traffic;
}

}  // namespace halolab
