#include "halolab/exchange/list_exchanger.hpp"
#include "halolab/field/bands.hpp"
#include "halolab/solver/methods/aggregation/block_rules.hpp"
#include "halolab/solver/methods/aggregation/coarsening.hpp"

namespace halolab::aggregation {
namespace {

Box moved_towards(Side edge, const Box& box, int cells) {
  const int x = cells * offset(edge).x;
  const int y = cells * offset(edge).y;
  return {{box.x.begin + x, box.x.end + x}, {box.y.begin + y, box.y.end + y}};
}

BasicCouplings<Kokkos::HostSpace> couplings_on_host(const Couplings& couplings) {
  return {to_host(couplings.west), to_host(couplings.south), to_host(couplings.sink)};
}

// One ring at a time, since a neighbour may be one cell wide. Rows go last, and carry the corners.
template <class Values>
void fill_two_rings(const Box& tile, ListExchanger& exchanger, const Values& values) {
  for (const Side lower : {Side::left, Side::bottom}) {
    const Box band =
        lower == Side::left ? Box{tile.x, tile.y.grown(2)} : Box{tile.x.grown(2), tile.y};
    for (const int ring : {0, 1}) {
      ListExchanger::Values outgoing;
      for (const Side edge : {lower, opposite(lower)}) {
        visit_cells(moved_towards(edge, rim(band, edge, 1), -ring),
                    [&](int i, int j) { outgoing[edge].push_back(values(i, j)); });
      }
      const ListExchanger::Values incoming = exchanger.exchanged(outgoing);
      for (const Side edge : {lower, opposite(lower)}) {
        if (!exchanger.has_neighbour(edge)) continue;
        auto value = incoming[edge].begin();
        visit_cells(moved_towards(edge, ghosts(band, edge, 1), ring),
                    [&](int i, int j) { values(i, j) = *value++; });
      }
    }
  }
}

struct OneUnknownACell {
  VaryingStencils first_unknown;
  CellTable<int> aggregate_numbers;

  int count(int, int) const { return 1; }
  double sink(int, int, int) const { return 0.0; }
  bool has_listed_links(int, int) const { return false; }
  template <class Visit>
  void for_each_listed_link(int, int, const Visit&) const {}
  int& aggregate_of(int i, int j, int) const { return aggregate_numbers(i, j); }
};

class CellChildren final : public Children {
 public:
  explicit CellChildren(const Level& level)
      : Children(level),
        tile_(level.tile()),
        grid_(level.geometry().box()),
        domain_(level.geometry().domain()),
        exchanger_(level.comm(), level.tiles(), {tile_.y.grown(2).size(), tile_.x.grown(2).size()},
                   level.distribution().exchange),
        couplings_(couplings_on_host(level.op().couplings())),
        unknowns_{couplings_.stencils(), CellTable<int>(covered_by_parents(tile_))} {
    set_aggregates_around(tile_, no_aggregate);
    // The ghost cells of a parted block need their outer faces too.
    if (level.halo() > 1) return;
    fill_two_rings(tile_, exchanger_, unknowns_.first_unknown.west);
    fill_two_rings(tile_, exchanger_, unknowns_.first_unknown.south);
    if (couplings_.has_sinks()) fill_two_rings(tile_, exchanger_, unknowns_.first_unknown.sink);
  }

  [[gnu::flatten]] void match(int block_i, int block_j, Matching& matching,
                              std::vector<double>& diagonals) override {
    BlockRules(unknowns_, grid_, domain_, block_i, block_j).match(matching, diagonals);
  }
  void share_aggregates() override {
    fill_two_rings(tile_, exchanger_, unknowns_.aggregate_numbers);
  }
  [[gnu::flatten]] void add_up(int block_i, int block_j, Aggregates& aggregates) const override {
    BlockRules(unknowns_, grid_, domain_, block_i, block_j).add_up(aggregates);
  }

  HostArray<int> parents(const CellTable<CellUnknowns>& of_block) override {
    const Box known = cells_of(blocks_touching(tile_)).within(grid_);
    for_each_band("halolab::aggregation::parents", known, [&](const Box& band) {
      visit_cells(band, [&](int i, int j) {
        int& parent = unknowns_.aggregate_numbers(i, j);
        parent = parent == no_aggregate ? nowhere : of_block(i >> 1, j >> 1)[parent];
      });
    });
    set_aggregates_around(known, nowhere);
    return unknowns_.aggregate_numbers.memory();
  }

 private:
  void set_aggregates_around(const Box& cells, int value) {
    for (const Box& part : frame(covered_by_parents(tile_), cells)) {
      visit_cells(part, [&](int i, int j) { unknowns_.aggregate_numbers(i, j) = value; });
    }
  }

  Box tile_;
  Box grid_;
  Box domain_;
  ListExchanger exchanger_;
  BasicCouplings<Kokkos::HostSpace> couplings_;
  OneUnknownACell unknowns_;
};

}  // namespace

std::unique_ptr<Children> cells_as_children(const Level& level) {
  return std::make_unique<CellChildren>(level);
}

}  // namespace halolab::aggregation
