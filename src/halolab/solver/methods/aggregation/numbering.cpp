#include "halolab/solver/methods/aggregation/numbering.hpp"

#include <algorithm>
#include <numeric>

namespace halolab::aggregation {

Lists Numbering::edge_lengths(const Box& tile, const CellTable<int>& counts) {
  const auto along = [&](Side edge) {
    int nodes = 0;
    visit_cells(rim(tile, edge, 1), [&](int i, int j) { nodes += std::max(counts(i, j), 1); });
    return nodes;
  };
  return {std::max(along(Side::left), along(Side::right)),
          std::max(along(Side::bottom), along(Side::top))};
}

Numbering::Numbering(const Box& tile, const CellTable<int>& counts, ListExchanger& exchanger)
    : order{tile}, first_further_node(make_array<int>("further nodes", order.places() + 1, 0)) {
  int* const further = first_further_node.data();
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
    edge_nodes[edge] = nodes_in(rim(tile, edge, 1));
    ghost_nodes[edge] = nodes_in(ghosts(tile, edge, 1));
  }
}

std::vector<int> Numbering::nodes_in(const Box& cells) const {
  std::vector<int> all;
  visit_cells(cells, [&](int i, int j) {
    const CellNodes nodes = nodes_in(i, j);
    for (int member = 0; member < nodes.size(); ++member) all.push_back(nodes[member]);
  });
  return all;
}

}  // namespace halolab::aggregation
