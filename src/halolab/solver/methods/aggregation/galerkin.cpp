#include "halolab/solver/methods/aggregation/galerkin.hpp"

#include <cstdlib>

namespace halolab::aggregation {
namespace {

struct BlockSites {
  [[gnu::always_inline]] BlockSites(const CellOrder& order, int i, int j)
      : a(order.site(i, 0, 2 * j)),
        b(order.site(i, 1, 2 * j)),
        c(order.site(i, 0, 2 * j + 1)),
        d(order.site(i, 1, 2 * j + 1)) {}

  // Zero if they and the cells around them have all joined first aggregates.
  [[gnu::always_inline]] int irregularity(const int* of) const {
    return (of[a.own] | of[b.own] | of[c.own] | of[d.own]) |
           (of[a.west] | of[c.west] | of[b.east] | of[d.east]) |
           (of[a.south] | of[b.south] | of[c.north] | of[d.north]);
  }

  template <class Grid>
  [[gnu::always_inline]] Stencil sum(const Grid& grid) const {
    return {grid(a).west + grid(c).west, grid(b).east + grid(d).east, grid(a).south + grid(b).south,
            grid(c).north + grid(d).north,
            (grid(a).sink + grid(b).sink) + (grid(c).sink + grid(d).sink)};
  }

  Site a, b, c, d;
};

// For a cell that may lie beyond the end of a period, whose last block may have only one.
int block_of(int cell, int cells) {
  if (Range{0, cells}.contains(cell)) return cell >> 1;
  const int within = wrapped(cell, cells);
  return (within >> 1) + (cell - within) / cells * ((cells + 1) >> 1);
}

// A step around a whole period leads nowhere.
int without_laps(int step, int cells) { return std::abs(step) < cells ? step : step % cells; }

}  // namespace

void GalerkinSums::add_up(int block_i, int block_j, Aggregates& aggregates) const {
  aggregates.start(grouping_.counts(block_i, block_j));
  const int quirks = grouping_.quirks(block_i, block_j);
  const BlockSites sites(level_.order(), block_i, block_j);
  if (quirks == 0 && sites.irregularity(grouping_.memberships.data()) == 0)
    return level_.visit_grid([&](const auto& grid) { aggregates.set_only(sites.sum(grid)); });

  add_children(block_i, block_j, {}, aggregates);
  if ((quirks & ~Quirks::not_plain) == 0) return;
  visit_cells({{-1, 2}, {-1, 2}}, [&](int x, int y) {
    if ((x != 0 || y != 0) && (quirks & Quirks::fed_from({x, y})) != 0)
      add_children(block_i, block_j, {x, y}, aggregates);
  });
}

// Those in the block at the step `from`. An unknown without a parent gets no correction, so a link
// to it is a sink.
[[gnu::flatten]] void GalerkinSums::add_children(int block_i, int block_j, Offset from,
                                                 Aggregates& aggregates) const {
  const int* const memberships = grouping_.memberships.data();
  const auto member_of = [&](int child) {
    const Membership joined = Membership::of(memberships[child]);
    const bool is_here = joined.step.x == -from.x && joined.step.y == -from.y;
    return is_here ? joined.member : no_aggregate;
  };
  visit_cells(cells_of(block_i + from.x, block_j + from.y).within(grid_), [&](int i, int j) {
    const Site at = level_.order().site_of(i, j);
    const CellUnknowns children = level_.numbering.unknowns_at(at.own);
    for (int child = 0; child < children.size(); ++child) {
      const int member = member_of(children[child]);
      if (member != no_aggregate) aggregates.add_sink(member, level_.sink_of(children[child]));
    }
    level_.visit_links(at, [&](int own, int far, Offset step, double coupling) {
      const int member = member_of(own);
      if (member == no_aggregate) return;
      if (memberships[far] == no_aggregate) return aggregates.add_sink(member, coupling);
      const Membership other = Membership::of(memberships[far]);
      const int x = block_of(i + step.x, grid_.x.end) + other.step.x - block_i;
      const int y = block_of(j + step.y, grid_.y.end) + other.step.y - block_j;
      aggregates.add_link(member,
                          {{without_laps(x, all_blocks_.x.end), without_laps(y, all_blocks_.y.end)},
                           other.member,
                           coupling});
    });
  });
}

void GalerkinSums::add_up_regular(const Box& row, Colour colour, const HostGraph& next,
                                  int* is_left) const {
  const Box whole = row.within({{0, grid_.x.end / 2}, {0, grid_.y.end / 2}});
  for (const Box& rest : frame(row, whole))
    visit_sites(next.order(), rest, colour, [=](const Site& at) { is_left[at.own] = 1; });
  level_.visit_grid([&](const auto& grid) {
    visit_sites(next.order(), whole, colour,
                [grid, is_left, order = level_.order(), quirks = grouping_.quirks.cells(),
                 memberships = grouping_.memberships.data(), west = next.west.data(),
                 south = next.south.data(), sink = next.sink.data()](const Site& at) {
                  const BlockSites sites(order, at.i, at.j);
                  const Stencil sum = sites.sum(grid);
                  west[at.own] = sum.west;
                  south[at.own] = sum.south;
                  sink[at.own] = sum.sink;
                  is_left[at.own] = quirks(at.i, at.j) | sites.irregularity(memberships);
                });
  });
}

}  // namespace halolab::aggregation
