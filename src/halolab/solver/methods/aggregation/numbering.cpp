#include "halolab/solver/methods/aggregation/numbering.hpp"

#include <algorithm>
#include <numeric>

namespace halolab::aggregation {

Lists Numbering::edge_lengths(const Box& tile, const CellTable<int>& counts) {
  const auto along = [&](Side edge) {
    int unknowns = 0;
    visit_cells(rim(tile, edge, 1), [&](int i, int j) { unknowns += std::max(counts(i, j), 1); });
    return unknowns;
  };
  return {std::max(along(Side::left), along(Side::right)),
          std::max(along(Side::bottom), along(Side::top))};
}

Numbering::Numbering(const Box& tile, const CellTable<int>& counts, ListExchanger& exchanger)
    : order{tile},
      first_further_unknown(make_array<int>("further unknowns", order.places() + 1, 0)) {
  int* const further = first_further_unknown.data();
  visit_cells(tile,
              [&](int i, int j) { further[order.place_of(i, j)] = std::max(counts(i, j) - 1, 0); });

  ListExchanger::Values ours;
  for (const Side edge : edges) {
    visit_cells(rim(tile, edge, 1),
                [&](int i, int j) { ours[edge].push_back(further[order.place_of(i, j)]); });
  }
  const ListExchanger::Values theirs = exchanger.exchanged(ours);
  for (const Side edge : edges) {
    if (!exchanger.has_neighbour(edge)) continue;
    auto count = theirs[edge].begin();
    visit_cells(ghosts(tile, edge, 1),
                [&](int i, int j) { further[order.place_of(i, j)] = static_cast<int>(*count++); });
  }
  std::exclusive_scan(further, further + order.places() + 1, further, order.places());

  for (const Side edge : edges) {
    if (!exchanger.has_neighbour(edge)) continue;
    edge_unknowns[edge] = unknowns_in(rim(tile, edge, 1));
    ghost_unknowns[edge] = unknowns_in(ghosts(tile, edge, 1));
  }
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
