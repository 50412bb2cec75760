#include "halolab/solver/methods/aggregation/coarsening.hpp"

#include <algorithm>
#include <utility>

#include "halolab/solver/methods/aggregation/cycle_shape.hpp"
#include "halolab/solver/methods/aggregation/graph_writer.hpp"
#include "halolab/solver/methods/aggregation/routes.hpp"

namespace halolab::aggregation {
namespace {

// Of the next level, over all ranks.
struct Census {
  std::int64_t unknowns = 0;
  std::int64_t crowded_cells = 0;
  std::int64_t ranks_that_crossed = 0;
};

Census census_of(const mpi::Communicator& comm, const Box& made, const Grouping& grouping) {
  std::array<std::int64_t, 3> sums{0, 0, grouping.crosses_blocks ? 1 : 0};
  visit_cells(made, [&](int i, int j) {
    sums[0] += grouping.counts(i, j);
    sums[1] += grouping.counts(i, j) > 1 ? 1 : 0;
  });
  comm.allreduce(sums.data(), sums.size(), MPI_INT64_T, MPI_SUM);
  return {sums[0], sums[1], sums[2]};
}

// Links shrink by half, but for the last block of an odd period, and each end may have moved by a
// block. So the reach stays below 6. It never returns to 1, which promises that no link is
// diagonal.
int reach_below(const HostGraph& level, const Census& census) {
  const int halved = (level.reach + (has_odd_period(level.tiles) ? 2 : 1)) / 2;
  return census.ranks_that_crossed > 0 ? halved + 2 : std::max(halved, std::min(level.reach, 2));
}

void append_to(std::vector<double>& message, const Aggregate& aggregate) {
  const std::size_t count = message.size();
  message.insert(message.end(), {0.0, aggregate.sink});
  aggregate.for_each_link([&](const Link& link) {
    message.insert(message.end(),
                   {1.0 * link.step.x, 1.0 * link.step.y, 1.0 * link.member, link.coupling});
    ++message[count];
  });
}

void take_from(const double*& message, int member, Aggregates& aggregates) {
  const auto next_int = [&] { return static_cast<int>(*message++); };
  const int links = next_int();
  aggregates.add_sink(member, *message++);
  for (int n = 0; n < links; ++n)
    aggregates.add_link(member, {{next_int(), next_int()}, next_int(), *message++});
}

// The steps from a grouping to the finished level. Blocks are added up where their children are,
// and most stay there. The others go to the rank that has their coarse tile.
class Coarsening {
 public:
  Coarsening(const mpi::Communicator& comm, const HostGraph& fine, Grouping& grouping,
             const Census& census, const ExchangeOptions& options)
      : comm_(comm),
        fine_(fine),
        grouping_(grouping),
        sums_(fine, grouping),
        reach_(reach_below(fine, census)),
        patches_(census.crowded_cells > 0 ? patches_below(fine.tiles, census.unknowns) : Patches{}),
        tiles_(coarse_tiles(fine.tiles, census.unknowns, patches_, reach_)),
        tile_(tiles_.tile(comm.rank())),
        routes_(fine.tiles, tiles_, comm.rank()),
        made_here_(blocks_beginning_in(fine.tile()).within(tile_)),
        counts_(counts_of_tile()),
        graph_(numbered_graph(census.unknowns, options)) {}

  Coarsened finish(bool is_finest) && {
    Messages messages;
    const CellTable<Shipped> shipped = ship_aggregates(messages);
    write_operator(graph_, resistances(), made_here_, sums_,
                   [&](int i, int j, Aggregates& aggregates) {
                     const double* message = shipped(i, j).message;
                     read_block(message, i, j, aggregates);
                   });
    Shipments shipments;
    list_imports(shipments);
    Lineage lineage(fine_, grouping_, list_exports(shipments.exported), is_finest);
    return {std::move(graph_), std::move(lineage), std::move(shipments)};
  }

 private:
  // Where a block's aggregates begin in a message. A Kokkos view would take a bare pointer for a
  // dimension.
  struct Shipped {
    const double* message;
  };

  // `write(message, i, j)` describes a block that is made here for another rank, and
  // `read(message, i, j)` moves past one that was made for this rank.
  template <class Write, class Read>
  Messages ship(const Write& write, const Read& read) const {
    Messages outgoing;
    for (const Route& route : routes_.outgoing) {
      outgoing.emplace_back();
      visit_cells(route.made, [&](int i, int j) { write(outgoing.back(), i, j); });
    }
    Messages incoming = send_along(comm_, routes_, outgoing);
    for (std::size_t n = 0; n < incoming.size(); ++n) {
      const double* message = incoming[n].data();
      visit_cells(routes_.incoming[n].made, [&](int i, int j) { read(message, i, j); });
    }
    return incoming;
  }

  CellTable<int> counts_of_tile() const {
    CellTable<int> counts(tile_);
    visit_cells(made_here_, [&](int i, int j) { counts(i, j) = grouping_.counts(i, j); });
    ship(
        [&](auto& message, int i, int j) { message.push_back(grouping_.counts(i, j)); },
        [&](const double*& message, int i, int j) { counts(i, j) = static_cast<int>(*message++); });
    return counts;
  }

  HostGraph numbered_graph(std::int64_t unknowns, const ExchangeOptions& options) const {
    const GhostRing ring(tiles_, reach_);
    const CellOrder order(tile_, ring.width);
    const auto exchanger = std::make_shared<ListExchanger>(
        comm_, tiles_, ring.lengths(comm_, tile_, counts_), options);
    const HostArray<int> further = Numbering::further_counts(order, counts_);
    Border(exchanger, ring, Numbering(order)).share(further);
    const Numbering numbering(order, further);
    return {tiles_,
            unknowns,
            reach_,
            patches_,
            numbering,
            Border(exchanger, ring, numbering),
            fine_.has_inner_sinks};
  }

  // Of each unknown, ghosts too.
  PerDirection<HostArray<double>> resistances() const {
    const Numbering& numbering = graph_.numbering;
    const PerDirection<HostArray<double>> all{make_array("resistances", numbering.size(), 0.0),
                                              make_array("resistances", numbering.size(), 0.0)};
    const auto store = [x = all.x.data(), y = all.y.data()](int unknown, const Bulk& bulk) {
      x[unknown] = bulk.resistance(Along::x);
      y[unknown] = bulk.resistance(Along::y);
    };
    const auto store_cell = [&](int i, int j, const auto& bulk_of) {
      for (int member = 0; member < counts_(i, j); ++member)
        store(numbering.unknowns_in(i, j)[member], bulk_of(member));
    };
    for (const Colour colour : both_colours) {
      visit_sites(graph_.order(), made_here_, colour,
                  [store, diagonals = grouping_.first_diagonals.cells(),
                   lanes = grouping_.first_lanes.cells()](const Site& at) {
                    store(at.own, {diagonals(at.i, at.j), lanes(at.i, at.j)});
                  });
    }
    visit_cells(made_here_, [&](int i, int j) {
      if (counts_(i, j) > 1)
        store_cell(i, j, [&](int member) { return grouping_.bulk(i, j, member); });
    });
    const auto write = [&](auto& message, int i, int j) {
      for (int member = 0; member < grouping_.counts(i, j); ++member) {
        const auto [diagonal, lanes] = grouping_.bulk(i, j, member);
        message.insert(message.end(), {diagonal, 1.0 * lanes});
      }
    };
    ship(write, [&](const double*& message, int i, int j) {
      store_cell(i, j, [&](int) { return Bulk{*message++, static_cast<int>(*message++)}; });
    });
    graph_.border.share(all.x);
    graph_.border.share(all.y);
    return all;
  }

  void read_block(const double*& message, int i, int j, Aggregates& aggregates) const {
    const int count = counts_(i, j);
    aggregates.start(count);
    for (int member = 0; member < count; ++member) take_from(message, member, aggregates);
  }

  // The result points into `messages`.
  CellTable<Shipped> ship_aggregates(Messages& messages) const {
    const CellTable<Shipped> shipped(routes_.incoming.empty() ? Box{} : tile_);
    Aggregates aggregates;
    const auto write = [&](auto& message, int i, int j) {
      sums_.add_up(i, j, aggregates);
      for (const Aggregate& aggregate : aggregates.all()) append_to(message, aggregate);
    };
    messages = ship(write, [&](const double*& message, int i, int j) {
      shipped(i, j) = {message};
      read_block(message, i, j, aggregates);
    });
    return shipped;
  }

  void list_imports(Shipments& shipments) const {
    Shipment& imported = shipments.imported;
    for (const Route& route : routes_.incoming) {
      const auto before = std::ssize(imported.slots);
      visit_cells(route.touched, [&](int i, int j) {
        for (int member = 0; member < counts_(i, j); ++member) {
          imported.add(graph_.numbering.unknowns_in(i, j)[member]);
          if (route.made.contains(i, j)) shipments.restricted_to.push_back(imported.slots.back());
        }
      });
      imported.messages.push_back({route.peer, std::ssize(imported.slots) - before});
    }
  }

  // This also numbers them.
  std::vector<Home> list_exports(Shipment& exported) const {
    std::vector<Home> homes{{graph_.numbering, 0}};
    auto first = static_cast<int>(Coarsened::rows_for(graph_.numbering.size()).cells());
    for (const Route& route : routes_.outgoing) {
      const CellOrder order(route.touched, 0);
      const Numbering numbering(order, Numbering::further_counts(order, grouping_.counts));
      const auto before = std::ssize(exported.slots);
      visit_cells(route.touched, [&](int i, int j) {
        for (int member = 0; member < grouping_.counts(i, j); ++member)
          exported.add(first + numbering.unknowns_in(i, j)[member]);
      });
      exported.messages.push_back({route.peer, std::ssize(exported.slots) - before});
      homes.push_back({numbering, std::exchange(first, first + numbering.size())});
    }
    return homes;
  }

  const mpi::Communicator& comm_;
  const HostGraph& fine_;
  Grouping& grouping_;
  GalerkinSums sums_;
  int reach_;
  Patches patches_;
  Decomposition tiles_;
  Box tile_;
  Routes routes_;
  Box made_here_;
  CellTable<int> counts_;  // of the unknowns in the tile's cells
  HostGraph graph_;
};

}  // namespace

std::optional<Coarsened> coarsen(const mpi::Communicator& comm, const HostGraph& level,
                                 Grouping& grouping, bool is_finest,
                                 const ExchangeOptions& options) {
  const Census census = census_of(comm, blocks_beginning_in(level.tile()), grouping);
  if (census.unknowns == 0) return std::nullopt;
  return Coarsening(comm, level, grouping, census, options).finish(is_finest);
}

}  // namespace halolab::aggregation
