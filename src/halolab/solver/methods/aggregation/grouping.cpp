#include "halolab/solver/methods/aggregation/grouping.hpp"

#include <algorithm>
#include <atomic>

#include "halolab/field/bands.hpp"
#include "halolab/solver/methods/aggregation/crossing.hpp"

namespace halolab::aggregation {
namespace {

constexpr int undecided = -1;

// The outcome in most blocks, at a fraction of matching's cost: four unknowns merge into two pairs,
// along x or along y, and those into one. Close calls are left to matching, which does better.
template <class Grid>
void match_as_rings(Grid grid, CellOrder order, const Range& columns, int j, double least_strength,
                    int* counts, double* diagonals) {
  const double clearly = 1.5 * least_strength;
  const auto joins = [clearly](double coupling, double first, double second) {
    return static_cast<int>(strength(coupling, 1 / first, 1 / second) >= clearly);
  };
  const int end = columns.end;
  HALOLAB_INDEPENDENT
  for (int i = columns.begin; i < end; ++i) {
    const Stencil a = grid(order.site(i, 0, 2 * j));
    const Stencil b = grid(order.site(i, 1, 2 * j));
    const Stencil c = grid(order.site(i, 0, 2 * j + 1));
    const Stencil d = grid(order.site(i, 1, 2 * j + 1));
    const double lower = a.diagonal() + b.diagonal();
    const double upper = c.diagonal() + d.diagonal();
    const int by_rows = joins(a.east, a.diagonal(), b.diagonal()) &
                        joins(c.east, c.diagonal(), d.diagonal()) &
                        joins(a.north + b.north, lower, upper);
    const int by_columns =
        joins(a.north, a.diagonal(), c.diagonal()) & joins(b.north, b.diagonal(), d.diagonal()) &
        joins(a.east + c.east, a.diagonal() + c.diagonal(), b.diagonal() + d.diagonal());
    counts[i] = (by_rows | by_columns) != 0 ? 1 : undecided;
    diagonals[i] = lower + upper;
  }
}

// Groups the unknowns within each block of some rows. One of these serves a thread.
class RowMatcher {
 public:
  RowMatcher(const HostGraph& level, double least_strength, Grouping& grouping)
      : level_(level),
        grouping_(grouping),
        grid_(level.tiles.box()),
        matching_(least_strength, level.has_inner_sinks) {}

  void match_row(int j) {
    const Range& columns = grouping_.blocks.x;
    const bool has_two_rows = 2 * j + 1 < grid_.y.end;
    const Range whole = columns.within({0, has_two_rows ? grid_.x.end / 2 : 0});
    for (int i = columns.begin; i < columns.end; ++i)
      grouping_.quirks(i, j) = whole.contains(i) ? 0 : Quirks::not_plain;
    std::fill_n(&grouping_.first_lanes(columns.begin, j), columns.size(), Bulk::all_lanes);
    visit_cells({{0, 2}, cells_of(0, j).y.within(grid_.y)},
                [&](int parity, int row) { start_children(parity, row); });
    level_.visit_grid([&](const auto& grid) {
      match_as_rings(grid, level_.order(), whole, j, matching_.least_strength(),
                     &grouping_.counts(0, j), &grouping_.first_diagonals(0, j));
    });
    for (int i = columns.begin; i < columns.end; ++i) {
      if (grouping_.quirks(i, j) != 0 || grouping_.counts(i, j) == undecided) match_pairwise(i, j);
    }
  }

 private:
  // Half a row of cells joins the first aggregates, unless matching says otherwise.
  void start_children(int parity, int j) {
    const Range pairs = pairs_in(cells_of(grouping_.blocks).x.within(grid_.x), parity);
    const int to_place = level_.order().place(0, parity, j);
    const Range places{pairs.begin + to_place, pairs.end + to_place};
    std::fill_n(grouping_.memberships.data() + places.begin, places.size(), 0);
    const auto has_lists = [&](const Range& some) {
      return !level_.numbering.further_at(some).empty() || !level_.links_at(some).empty();
    };
    if (!has_lists(places)) return;
    for (int place = places.begin; place < places.end; ++place)
      grouping_.quirks(place - to_place, j >> 1) |=
          has_lists({place, place + 1}) ? Quirks::not_plain : 0;
  }

  [[gnu::flatten]] void match_pairwise(int block_i, int block_j) {
    const Box cells = cells_of(block_i, block_j).within(grid_);
    // Until the matching is done, this holds each unknown's number within the block.
    int* const number_of = grouping_.memberships.data();
    children_.clear();
    matching_.start();
    visit_cells(cells, [&](int i, int j) {
      const CellUnknowns unknowns = level_.numbering.unknowns_in(i, j);
      for (int member = 0; member < unknowns.size(); ++member) {
        children_.push_back(unknowns[member]);
        number_of[unknowns[member]] =
            matching_.add_unknown(level_.sink_of(unknowns[member]), Bulk::lanes_of_cell(i, j));
      }
    });
    visit_cells(cells, [&](int i, int j) {
      level_.visit_links(level_.order().site_of(i, j), [&](int own, int far, Offset step,
                                                           double coupling) {
        if (!level_.domain.contains(i + step.x, j + step.y))
          return matching_.add_sink(number_of[own], coupling);
        const bool inside = cells.contains(i + step.x, j + step.y);
        matching_.add_link(number_of[own], inside ? number_of[far] : Matching::outside, coupling);
      });
    });

    const std::span<const Bulk> bulks = matching_.merge();
    for (const int child : children_) {
      const int member = matching_.aggregate_of(number_of[child]);
      number_of[child] = member == no_aggregate ? no_aggregate : Membership{{}, member}.code();
    }
    grouping_.counts(block_i, block_j) = static_cast<int>(bulks.size());
    grouping_.set_bulk(block_i, block_j, 0, bulks.empty() ? Bulk{INFINITY, 0} : bulks.front());
    if (bulks.size() <= 1) return;
    std::vector<Bulk>& further = grouping_.further_bulks[block_j - grouping_.blocks.y.begin];
    grouping_.further_from(block_i, block_j) = static_cast<int>(further.size());
    further.insert(further.end(), bulks.begin() + 1, bulks.end());
  }

  const HostGraph& level_;
  Grouping& grouping_;
  Box grid_;
  Matching matching_;
  std::vector<int> children_;
};

// Calls `visit(part)` for the part of `blocks` in each patch that begins in `some` of them.
template <class Visit>
void visit_patches(const Patches& patches, const Range& blocks, const Range& some,
                   const Visit& visit) {
  for (int block = some.begin; block < some.end; block = patches.around(block).end) {
    const Range patch = patches.around(block).within(blocks);
    if (patch.begin == block) visit(patch);
  }
}

}  // namespace

Grouping::Grouping(const HostGraph& level, double least_strength)
    : blocks(blocks_touching(level.tile())),
      memberships(make_array("memberships", level.numbering.size(), no_aggregate)),
      counts(blocks),
      quirks(blocks),
      first_diagonals(blocks),
      first_lanes(blocks),
      further_bulks(blocks.y.size()),
      further_from(blocks) {
  std::atomic<bool> has_crossed = false;
  for_each_band("halolab::aggregation::group", blocks, [&](const Box& band) {
    RowMatcher matcher(level, least_strength, *this);
    Crossing crossing(level, least_strength, *this);
    visit_patches(level.patches, blocks.y, band.y, [&](const Range& rows) {
      for (int j = rows.begin; j < rows.end; ++j) matcher.match_row(j);
      if (level.patches.blocks == 1) return;
      visit_patches(level.patches, blocks.x, blocks.x, [&](const Range& columns) {
        if (crossing.merge_within({columns, rows})) has_crossed = true;
      });
    });
  });
  crosses_blocks = has_crossed;
}

}  // namespace halolab::aggregation
