#include "halolab/solver/methods/aggregation/numbering.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace halolab::aggregation {

Numbering::Numbering(const CellOrder& order, HostArray<int> further)
    : order_(order), first_further_(std::move(further)) {
  int* const first = first_further_.data();
  std::exclusive_scan(first, first + order.places() + 1, first, order.places());
  if (size() == order.places()) first_further_ = {};
}

HostArray<int> Numbering::further_counts(const CellOrder& order, const CellTable<int>& counts) {
  HostArray<int> further = make_array<int>("further unknowns", order.places() + 1, 0);
  for (const Colour colour : both_colours) {
    visit_sites(order, order.tile(), colour,
                [out = further.data(), count = counts.cells()](const Site& at) {
                  out[at.own] = std::max(count(at.i, at.j) - 1, 0);
                });
  }
  return further;
}

std::vector<int> Numbering::unknowns_in(const Box& cells) const {
  std::vector<int> all;
  visit_cells(cells, [&](int i, int j) {
    const CellUnknowns unknowns = unknowns_in(i, j);
    for (int member = 0; member < unknowns.size(); ++member) all.push_back(unknowns[member]);
  });
  return all;
}

}  // namespace halolab::aggregation
