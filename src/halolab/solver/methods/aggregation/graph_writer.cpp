#include "halolab/solver/methods/aggregation/graph_writer.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "halolab/field/bands.hpp"
#include "halolab/solver/methods/aggregation/cycle_shape.hpp"

namespace halolab::aggregation {
namespace {

// A sum of couplings leaves out the resistance within the two aggregates. In a uniform material
// that is as large again as the link's own. It is nothing beside a weak link, and across an
// aggregate that is one cell thick, as at the end of an odd grid. Counting it makes the coarse
// correction about the right size in all cases, which a fixed over-correction does not.
class InSeries {
 public:
  InSeries(const PerDirection<HostArray<double>>& resistances, const Box& grid)
      : x_(resistances.x.data()), y_(resistances.y.data()), inner_(grid.grown(-1)) {}

  [[gnu::always_inline]] double link(double coupling, int own, int far, Offset step) const {
    // A uniform material needs 4 and 0.5. A little more of both suits rough and graded ones.
    constexpr double gain = 6;
    constexpr double most_within_one = 0.6;
    const auto within = [&](int unknown) {
      return std::min(gain * coupling * resistance(unknown, step), most_within_one);
    };
    return coupling / std::min(1 + (within(own) + within(far)), 2.0);
  }
  // Away from the walls a sink has no one direction. It may be a reaction, which meets no
  // resistance, so its gain is no more than a wall needs.
  [[gnu::always_inline]] double sink(double sum, int own, const Site& at) const {
    constexpr double gain = 4;
    const Offset to_wall{inner_.x.contains(at.i) ? 0 : 1, inner_.y.contains(at.j) ? 0 : 1};
    return sum / std::min(1 + gain * sum * resistance(own, to_wall), 2.0);
  }

 private:
  [[gnu::always_inline]] double resistance(int unknown, Offset step) const {
    const int leaning = std::abs(step.x) - std::abs(step.y);
    const double x = x_[unknown];
    const double y = y_[unknown];
    return leaning > 0 ? x : leaning < 0 ? y : (x + y) / 2;
  }

  const double* x_;
  const double* y_;
  Box inner_;  // the cells that touch no wall
};

double weight_for(double diagonal) {
  return (diagonal > 0 ? omega_of_unknowns : 0.0) / (diagonal + DBL_MIN);
}

// The listed links of a band of rows, by colour.
struct LinkLists {
  std::array<std::vector<LinkPair>, 2> of;

  void join(const LinkLists& next) {
    for (const int n : {0, 1}) of[n].insert(of[n].end(), next.of[n].begin(), next.of[n].end());
  }
  HostArray<LinkPair> red_then_black() const {
    const auto& [red, black] = of;
    auto all = make_unset_array<LinkPair>("links", red.size() + black.size());
    std::copy(black.begin(), black.end(), std::copy(red.begin(), red.end(), all.data()));
    return all;
  }
};

void add_to(std::vector<LinkPair>& pairs, int own, int far, Offset step, double coupling) {
  const bool is_second = !pairs.empty() && pairs.back().own == own && pairs.back().coupling[1] == 0;
  if (!is_second) pairs.push_back({{}, {own, own}, own, {}});
  const int slot = is_second ? 1 : 0;
  pairs.back().coupling[slot] = coupling;
  pairs.back().far[slot] = far;
  pairs.back().step[slot] = {static_cast<signed char>(step.x), static_cast<signed char>(step.y)};
}

int in_grid(int cell, const Partition& cut) {
  return Range{0, cut.cells()}.contains(cell) ? cell : wrapped(cell, cut.cells());
}

// It leaves the grid's couplings and sink as plain sums, and gives a first unknown's weight only
// the listed links' share of its diagonal. The loops over all cells do the rest.
[[gnu::flatten]] void write_cell(const HostGraph& graph, const InSeries& in_series, const Site& at,
                                 std::span<const Aggregate> aggregates, LinkLists& lists) {
  const Partition& x = graph.tiles.x;
  const Partition& y = graph.tiles.y;
  const int colour = (at.i + at.j) & 1;
  std::vector<LinkPair>& links = lists.of[colour];
  const std::size_t before = links.size();
  graph.west(at.own) = aggregates.empty() ? 0.0 : aggregates.front().to_first_unknowns[0];
  graph.south(at.own) = aggregates.empty() ? 0.0 : aggregates.front().to_first_unknowns[2];
  graph.sink(at.own) = aggregates.empty() ? 0.0 : aggregates.front().sink;

  const CellUnknowns unknowns = graph.numbering.unknowns_at(at.own);
  for (int member = 0; member < std::ssize(aggregates); ++member) {
    const Aggregate& aggregate = aggregates[member];
    const int own = unknowns[member];
    double diagonal = 0.0;
    const auto list_link = [&](const Link& link) {
      const int i = in_grid(at.i + link.step.x, x);
      const int j = in_grid(at.j + link.step.y, y);
      const int far =
          graph.numbering.unknowns_in(x.tiles() > 1 ? at.i + link.step.x : i,
                                      y.tiles() > 1 ? at.j + link.step.y : j)[link.member];
      const double coupling = in_series.link(link.coupling, own, far, link.step);
      add_to(links, own, far, link.step, coupling);
      diagonal += ((i + j) & 1) == colour ? weight_of_lagged_links * coupling : coupling;
    };
    if (member == 0) {
      std::for_each(aggregate.other_links.begin(), aggregate.other_links.end(), list_link);
      graph.weight(own) = diagonal;
    } else {
      aggregate.for_each_link(list_link);
      graph.sink(own) = in_series.sink(aggregate.sink, own, at);
      graph.weight(own) = weight_for(diagonal + graph.sink(own));
    }
  }
  graph.first_link(at.own) = static_cast<int>(links.size() - before);
}

// A link between first unknowns is written by the later of them, so that both use the same bits.
// Around a period of one cell, it would lead back to its own unknown.
void put_in_series(const HostGraph& graph, const InSeries& in_series, const Box& row,
                   Colour colour) {
  visit_sites(graph.order(), row, colour,
              [in_series, west = graph.west.data(), south = graph.south.data(),
               sink = graph.sink.data(), along_x = graph.tiles.x.cells() > 1 ? 1.0 : 0.0,
               along_y = graph.tiles.y.cells() > 1 ? 1.0 : 0.0](const Site& at) {
                west[at.own] = along_x * in_series.link(west[at.own], at.own, at.west, {-1, 0});
                south[at.own] = along_y * in_series.link(south[at.own], at.own, at.south, {0, -1});
                sink[at.own] = in_series.sink(sink[at.own], at.own, at);
              });
}

// The two ends of an odd period have the same colour.
void finish_weights(const HostGraph& graph, const Box& band, Colour colour) {
  const auto at_ends = [](const Partition& cut) {
    return cut.cells() % 2 == 1 ? weight_of_lagged_links : 1.0;
  };
  visit_sites(graph.order(), band, colour,
              [grid = GridWithSinks{graph.faces(), graph.sink.data()}, weight = graph.weight.data(),
               last_i = graph.tiles.x.cells() - 1, last_j = graph.tiles.y.cells() - 1,
               along_x = at_ends(graph.tiles.x), along_y = at_ends(graph.tiles.y)](const Site& at) {
                Stencil a = grid(at);
                a.west *= at.i == 0 ? along_x : 1.0;
                a.east *= at.i == last_i ? along_x : 1.0;
                a.south *= at.j == 0 ? along_y : 1.0;
                a.north *= at.j == last_j ? along_y : 1.0;
                weight[at.own] = weight_for(weight[at.own] + a.diagonal());
              });
}

}  // namespace

void write_operator(HostGraph& graph, const PerDirection<HostArray<double>>& resistances,
                    const Box& made_here, const GalerkinSums& sums,
                    const ShippedAggregates& shipped) {
  const CellOrder& order = graph.order();
  const InSeries in_series(resistances, graph.tiles.box());
  graph.first_link = make_array("first link", order.places() + 1, 0);
  graph.west = make_array("west", order.places(), 0.0);
  graph.south = make_array("south", order.places(), 0.0);
  graph.sink = make_array("sink", graph.numbering.size(), 0.0);
  graph.weight = make_array("weight", graph.numbering.size(), 0.0);
  // Until it is summed, this marks the cells that are not regular, and then counts their links.
  int* const first_link = graph.first_link.data();

  const auto write_band = [&](const Box& band) {
    LinkLists lists;
    Aggregates aggregates;
    visit_cells({{0, 2}, band.y}, [&](int red_or_black, int j) {
      const auto colour = static_cast<Colour>(red_or_black);
      const Box row{band.x, {j, j + 1}};
      sums.add_up_regular(row.within(made_here), colour, graph, first_link);
      for (int i = row.x.begin + parity_in_row(colour, j); i < row.x.end; i += 2) {
        const bool is_made_here = made_here.contains(i, j);
        if (is_made_here && first_link[order.place_of(i, j)] == 0) continue;
        is_made_here ? sums.add_up(i, j, aggregates) : shipped(i, j, aggregates);
        write_cell(graph, in_series, order.site_of(i, j), aggregates.all(), lists);
      }
      put_in_series(graph, in_series, row, colour);
    });
    return lists;
  };
  graph.links = join_over_bands<LinkLists>("halolab::aggregation::add_up", order.tile(), write_band)
                    .red_then_black();
  std::exclusive_scan(first_link, first_link + order.places() + 1, first_link, 0);

  graph.border.share(graph.west);
  graph.border.share(graph.south);
  for_each_band("halolab::aggregation::weights", order.tile(), [&](const Box& band) {
    for (const Colour colour : both_colours) finish_weights(graph, band, colour);
  });
}

}  // namespace halolab::aggregation
