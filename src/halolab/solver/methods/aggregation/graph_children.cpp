#include "halolab/field/bands.hpp"
#include "halolab/solver/methods/aggregation/block_rules.hpp"
#include "halolab/solver/methods/aggregation/coarsening.hpp"

namespace halolab::aggregation {
namespace {

struct UnknownsOfGraph {
  const HostGraph& graph;
  HostArray<int> aggregate_numbers;

  CellUnknowns in(int i, int j) const { return graph.numbering.unknowns_in(i, j); }
  Range listed_links(int i, int j) const {
    const int place = graph.numbering.order.place_of(i, j);
    return {graph.first_link(place), graph.first_link(place + 1)};
  }

  int count(int i, int j) const { return in(i, j).size(); }
  Stencil first_unknown(int i, int j) const { return graph.first_unknown_of(i, j); }
  double sink(int i, int j, int member) const { return graph.sink(in(i, j)[member]); }
  bool has_listed_links(int i, int j) const { return !listed_links(i, j).empty(); }
  template <class Visit>
  void for_each_listed_link(int i, int j, const Visit& visit) const {
    const Range links = listed_links(i, j);
    for (int n = links.begin * LinkGroup::size; n < links.end * LinkGroup::size; ++n) {
      const LinkEnds& ends = graph.link_ends[n];
      const double coupling = graph.links(n / LinkGroup::size).coupling[n % LinkGroup::size];
      if (coupling > 0)
        visit(ends.own_member, Link{{ends.step_x, ends.step_y}, ends.far_member, coupling});
    }
  }
  int& aggregate_of(int i, int j, int member) const { return aggregate_numbers(in(i, j)[member]); }
};

// A graph has no walls, only sinks.
constexpr Box everywhere{unbounded, unbounded};

class GraphChildren final : public Children {
 public:
  GraphChildren(const TimedLevel& level, const HostGraph& graph)
      : Children(level),
        tile_(level.tile()),
        unknowns_{graph, make_array("parents", graph.sink.size(), no_aggregate)} {}

  [[gnu::flatten]] void match(int block_i, int block_j, Matching& matching,
                              std::vector<double>& diagonals) override {
    BlockRules(unknowns_, tile_, everywhere, block_i, block_j).match(matching, diagonals);
  }
  void share_aggregates() override {
    unknowns_.graph.numbering.share(*unknowns_.graph.exchanger, unknowns_.aggregate_numbers);
  }
  [[gnu::flatten]] void add_up(int block_i, int block_j, Aggregates& aggregates) const override {
    BlockRules(unknowns_, tile_, everywhere, block_i, block_j).add_up(aggregates);
  }

  // Those of ghosts stay unset.
  HostArray<int> parents(const CellTable<CellUnknowns>& of_block) override {
    for_each_band("halolab::aggregation::parents", tile_, [&](const Box& band) {
      visit_cells(band, [&](int i, int j) {
        const CellUnknowns children = unknowns_.in(i, j);
        for (int child = 0; child < children.size(); ++child) {
          int& parent = unknowns_.aggregate_numbers(children[child]);
          parent = parent == no_aggregate ? nowhere : of_block(i >> 1, j >> 1)[parent];
        }
      });
    });
    return unknowns_.aggregate_numbers;
  }

 private:
  Box tile_;
  UnknownsOfGraph unknowns_;
};

}  // namespace

std::unique_ptr<Children> graph_as_children(const TimedLevel& level, const HostGraph& graph) {
  return std::make_unique<GraphChildren>(level, graph);
}

}  // namespace halolab::aggregation
