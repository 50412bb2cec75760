#include "halolab/solver/methods/aggregation/lineage.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "halolab/field/bands.hpp"

namespace halolab::aggregation {
namespace {

// The cells of a block whose first unknowns have this membership. Ghosts beyond an odd period are
// not among them.
struct ChildBits {
  CellOrder order;
  const int* memberships;
  Box grid;

  [[gnu::always_inline]] int operator()(int i, int j, int code) const {
    const auto bit = [&](int x, int y) {
      const bool exists = (2 * i + x < grid.x.end) & (2 * j + y < grid.y.end);
      return ((memberships[order.place(i, x, 2 * j + y)] == code) & exists) << (2 * y + x);
    };
    return bit(0, 0) | bit(1, 0) | bit(0, 1) | bit(1, 1);
  }
};

void store_children_of_firsts(ChildBits bits, const Box& blocks, BasicCells<int> children) {
  visit_cells(blocks, [=](int i, int j) { children(i, j) = bits(i, j, 0); });
}

int unknown_in(const std::vector<Home>& homes, int i, int j, int member) {
  const auto home = std::find_if(homes.begin(), homes.end(), [&](const Home& each) {
    return each.numbering.order().tile().contains(i, j);
  });
  return home->first + home->numbering.unknowns_in(i, j)[member];
}

void list_strays(const HostGraph& level, const Grouping& grouping, const std::vector<Home>& homes,
                 int block_i, int block_j, std::vector<Stray>& strays) {
  visit_cells(cells_of(block_i, block_j).within(level.tile()), [&](int i, int j) {
    const CellUnknowns children = level.numbering.unknowns_in(i, j);
    for (int child = 0; child < children.size(); ++child) {
      const int code = grouping.memberships(children[child]);
      if (code == no_aggregate || (code == 0 && child == 0)) continue;
      const auto [step, member] = Membership::of(code);
      strays.push_back(
          {children[child], unknown_in(homes, block_i + step.x, block_j + step.y, member)});
    }
  });
}

// A counting sort, which is stable.
std::vector<Stray> by_parent(const std::vector<Stray>& strays, int parents) {
  std::vector<int> next(parents, 0);
  for (const Stray& stray : strays) ++next[stray.parent];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
  std::vector<Stray> sorted(strays.size());
  for (const Stray& stray : strays) sorted[next[stray.parent]++] = stray;
  return sorted;
}

}  // namespace

Lineage::Lineage(const HostGraph& level, const Grouping& grouping, std::vector<Home> all_homes,
                 bool is_finest)
    : homes(std::move(all_homes)), blocks(grouping.blocks), children_of_firsts(blocks) {
  const ChildBits bits{level.order(), grouping.memberships.data(), level.tiles.box()};
  for_each_band("halolab::aggregation::lineage", blocks, [&](const Box& band) {
    store_children_of_firsts(bits, band, children_of_firsts.cells());
  });
  visit_cells(blocks, [&](int i, int j) {
    if (children_of_firsts(i, j) == all_children && grouping.quirks(i, j) == 0) return;
    if (!is_finest) return list_strays(level, grouping, homes, i, j, strays);
    for (int member = 1; member < grouping.counts(i, j); ++member) {
      splinters.push_back(
          {i, j, unknown_in(homes, i, j, member), bits(i, j, Membership{{}, member}.code())});
    }
  });
  if (!strays.empty())
    strays = by_parent(strays, homes.back().first + homes.back().numbering.size());
}

}  // namespace halolab::aggregation
