#include "halolab/solver/methods/aggregation/host_graph.hpp"

#include <algorithm>
#include <span>

namespace halolab::aggregation {

std::int64_t HostGraph::count_links() const {
  std::int64_t count = 0;
  for (const Colour colour : both_colours) {
    for (int j = tile().y.begin; j < tile().y.end; ++j) {
      const Range row = order().places_in({tile().x, {j, j + 1}}, colour);
      const auto open_faces = [&](const HostArray<double>& couplings) {
        return std::count_if(couplings.data() + row.begin, couplings.data() + row.end,
                             [](double coupling) { return coupling > 0; });
      };
      count += 2 * (open_faces(west) + open_faces(south));
    }
  }
  for (const LinkPair& pair : std::span(links.data(), links.size()))
    count += pair.coupling[1] > 0 ? 2 : 1;
  return count;
}

}  // namespace halolab::aggregation
