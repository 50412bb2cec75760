#include "halolab/solver/methods/aggregation/listed_links.hpp"

#include <span>

namespace halolab::aggregation {
namespace {

struct InflowOfLink {
  const LinkPair* links;
  const double* u;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int n) const { return links[n].inflow(u); }
};

// A branch at each new unknown would mostly be mispredicted, and adding in memory is slower still.
void store_inflow_on_host(std::span<const LinkPair> links, const double* u, double* inflow) {
  static constexpr std::array kept{0.0, 1.0};
  int own = -1;
  double sum = 0.0;
  for (const LinkPair& pair : links) {
    sum = multiply_add(kept[pair.own == own ? 1 : 0], sum, pair.inflow(u));
    own = pair.own;
    inflow[own] = sum;
  }
}

}  // namespace

ListedLinks::ListedLinks(const HostGraph& graph) : links_(to_device(graph.links)) {
  if (empty()) return;
  first_link_ = graph.first_link;
  if (on_host) return;
  for (const Colour colour : both_colours) {
    const Range links = graph.links_at(graph.order().places_in(graph.tile(), colour));
    std::vector<int> owners;
    for (int n = links.begin; n < links.end; ++n) owners.push_back(graph.links(n).own);
    sums_[static_cast<int>(colour)] = SegmentedSum(std::move(owners));
  }
}

void ListedLinks::store_inflow(const Range& places, Colour colour, const double* u,
                               double* inflow) const {
  if (!any_at(places)) return;
  const LinkPair* const first = links_.data() + first_link_(places.begin);
  on_host ? store_inflow_on_host({first, links_.data() + first_link_(places.end)}, u, inflow)
          : sums_[static_cast<int>(colour)].add(InflowOfLink{first, u}, inflow);
}

}  // namespace halolab::aggregation
