#include <algorithm>
#include <numeric>

#include "halolab/field/bands.hpp"
#include "halolab/solver/methods/aggregation/cycle_shape.hpp"
#include "halolab/solver/methods/aggregation/host_graph.hpp"

namespace halolab::aggregation {
namespace {

// A sum of couplings leaves out the resistance within the two aggregates. In a uniform material
// that is as large again as the link's own, and beside a weak link it is nothing. Counting it makes
// the coarse correction about the right size in both cases, which a fixed over-correction does not.
double in_series(double coupling, double first_inverse, double second_inverse) {
  return coupling / std::min(1 + 4 * strength(coupling, first_inverse, second_inverse), 2.0);
}

double share_of_diagonal(const HostGraph& graph, int i, int j, Offset step, double coupling) {
  const auto wraps_oddly = [](int cell, int cells) {
    return (cell < 0 || cell == cells) && cells % 2 == 1;
  };
  const bool lagged = (step.x == 0 && step.y == 0) ||
                      wraps_oddly(i + step.x, graph.tiles.x.cells()) ||
                      wraps_oddly(j + step.y, graph.tiles.y.cells());
  return lagged ? weight_of_lagged_links * coupling : coupling;
}

// The listed links of a band of rows.
struct LinkList {
  std::vector<LinkGroup> links;
  std::vector<LinkEnds> ends;

  void add(int own, int far, double coupling, const LinkEnds& its_ends) {
    const std::size_t slot = ends.size() % LinkGroup::size;
    if (slot == 0) links.push_back({{}, {}, own});
    links.back().coupling[slot] = coupling;
    links.back().far[slot] = far;
    ends.push_back(its_ends);
  }
  void end_unknown() { ends.resize(links.size() * LinkGroup::size); }

  void join(const LinkList& next) {
    links.insert(links.end(), next.links.begin(), next.links.end());
    ends.insert(ends.end(), next.ends.begin(), next.ends.end());
  }
};

// The weights get the sinks and the listed links, and finish_weights() adds the rest. A link
// between first unknowns is written by the later of them, so that both use the same bits.
[[gnu::flatten]] void write_cell(const HostGraph& graph, const double* inverses, int i, int j,
                                 std::span<const Aggregate> aggregates, LinkList& list) {
  if (aggregates.empty()) return;
  const Numbering& numbering = graph.numbering;
  const CellUnknowns unknowns = numbering.unknowns_in(i, j);
  const auto scaled = [&](double coupling, int own, int far) {
    return coupling > 0 ? in_series(coupling, inverses[own], inverses[far]) : 0.0;
  };
  const auto& [west, east, south, north] = aggregates.front().to_first_unknowns;
  graph.west(unknowns.first) = scaled(west, unknowns.first, numbering.order.place_of(i - 1, j));
  graph.south(unknowns.first) = scaled(south, unknowns.first, numbering.order.place_of(i, j - 1));

  const std::size_t before = list.links.size();
  for (int member = 0; member < std::ssize(aggregates); ++member) {
    const Aggregate& aggregate = aggregates[member];
    const int own = unknowns[member];
    double diagonal = graph.sink(own) =
        aggregate.sink > 0 ? in_series(aggregate.sink, inverses[own], 0.0) : 0.0;
    const auto list_link = [&](const Link& link) {
      const auto [x, y] = link.step;
      const int far = numbering.unknowns_in(i + x, j + y)[link.member];
      const double coupling = scaled(link.coupling, own, far);
      list.add(own, far, coupling,
               {member, link.member, static_cast<signed char>(x), static_cast<signed char>(y)});
      diagonal += share_of_diagonal(graph, i, j, link.step, coupling);
    };
    if (member == 0) {
      std::for_each(aggregate.other_links.begin(), aggregate.other_links.end(), list_link);
    } else {
      aggregate.for_each_link(list_link);
    }
    list.end_unknown();
    graph.weight(own) = diagonal;
  }
  graph.first_link(unknowns.first) = static_cast<int>(list.links.size() - before);
}

[[gnu::flatten]] void finish_weights(const HostGraph& graph, const Box& band) {
  graph.numbering.order.visit(band.y, [&](int i, int j) {
    const CellUnknowns unknowns = graph.numbering.unknowns_in(i, j);
    const Stencil a = graph.first_unknown_of(i, j);
    const auto share = [&](Offset step, double coupling) {
      return share_of_diagonal(graph, i, j, step, coupling);
    };
    graph.weight(unknowns.first) += (share({-1, 0}, a.west) + share({1, 0}, a.east)) +
                                    (share({0, -1}, a.south) + share({0, 1}, a.north));
    for (int member = 0; member < unknowns.size(); ++member) {
      double& weight = graph.weight(unknowns[member]);
      if (weight > 0) weight = omega_of_unknowns / weight;
    }
  });
}

}  // namespace

void write_operator(HostGraph& graph, const double* inverse_diagonals,
                    const AggregatesOf& aggregates_of) {
  const CellOrder& order = graph.numbering.order;
  const int unknowns = graph.numbering.first_further_unknown(order.places());
  graph.first_link = make_array("first link", order.places() + 1, 0);
  graph.west = make_array("west", order.places(), 0.0);
  graph.south = make_array("south", order.places(), 0.0);
  graph.sink = make_array("sink", unknowns, 0.0);
  graph.weight = make_array("weight", unknowns, 0.0);

  auto all =
      join_over_bands<LinkList>("halolab::aggregation::add_up", order.tile, [&](const Box& band) {
        LinkList list;
        Aggregates aggregates(graph.tiles.box());
        order.visit(band.y, [&](int i, int j) {
          aggregates_of(i, j, aggregates);
          write_cell(graph, inverse_diagonals, i, j, aggregates.all(), list);
        });
        return list;
      });
  graph.links = make_array("links", all.links);
  graph.link_ends = std::move(all.ends);
  int* const first_link = graph.first_link.data();
  std::exclusive_scan(first_link, first_link + order.places() + 1, first_link, 0);

  graph.numbering.share(*graph.exchanger, graph.west);
  graph.numbering.share(*graph.exchanger, graph.south);
  for_each_band("halolab::aggregation::weights", order.tile,
                [&](const Box& band) { finish_weights(graph, band); });
}

}  // namespace halolab::aggregation
