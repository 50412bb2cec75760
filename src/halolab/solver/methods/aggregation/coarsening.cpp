#include "halolab/solver/methods/aggregation/coarsening.hpp"

#include <utility>

#include "halolab/field/bands.hpp"
#include "halolab/solver/methods/aggregation/routes.hpp"

namespace halolab::aggregation {
namespace {

// The aggregates of the blocks that touch the children's tile.
struct Matches {
  Matches(Children& children, double least_strength)
      : touched(blocks_touching(children.level().tile())),
        counts(touched),
        diagonals(touched.y.size()) {
    for_each_band("halolab::aggregation::match", touched, [&](const Box& band) {
      Matching matching(least_strength);
      visit_cells(band, [&](int i, int j) {
        std::vector<double>& row = diagonals[j - touched.y.begin];
        if (row.empty()) row.reserve(band.x.size());
        const std::size_t before = row.size();
        children.match(i, j, matching, row);
        counts(i, j) = static_cast<int>(row.size() - before);
      });
    });
  }

  // Calls `visit(i, j, the sums of the diagonals of its aggregates)`.
  template <class Visit>
  void visit_diagonals(const Box& blocks, const Visit& visit) const {
    if (blocks.empty()) return;
    for (int j = blocks.y.begin; j < blocks.y.end; ++j) {
      const double* next = diagonals[j - touched.y.begin].data();
      for (int i = touched.x.begin; i < blocks.x.end; next += counts(i++, j)) {
        if (i >= blocks.x.begin) visit(i, j, std::span(next, counts(i, j)));
      }
    }
  }

  Box touched;
  CellTable<int> counts;
  std::vector<std::vector<double>> diagonals;  // by row
};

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

// Where a block's aggregates begin in a message.
struct Shipped {
  const double* message;
};

// The steps from the matches to the finished level. Blocks are added up where their children are,
// and most stay there. The others go to the rank that has their coarse tile.
class Coarsening {
 public:
  Coarsening(Children& children, const Matches& matches, std::int64_t total,
             const ExchangeOptions& options)
      : children_(children),
        comm_(children.level().comm()),
        matches_(matches),
        tiles_(coarse_tiles(children.level().tiles(), total)),
        tile_(tiles_.tile(comm_.rank())),
        routes_(children.level().tiles(), tiles_, comm_.rank()),
        made_here_(blocks_beginning_in(children.level().tile()).within(tile_)),
        counts_(counts_of_tile()),
        exchanger_(std::make_shared<ListExchanger>(
            comm_, tiles_, Numbering::edge_lengths(tile_, counts_), options)),
        host_{tiles_, total, exchanger_, {tile_, counts_, *exchanger_}} {}

  HostGraph finish() && {
    children_.share_aggregates();
    const CellTable<Shipped> shipped(tile_);
    const Messages messages = ship_aggregates(shipped);
    write_operator(host_, inverse_diagonals().data(), [&](int i, int j, Aggregates& aggregates) {
      made_here_.contains(i, j) ? add_up(i, j, aggregates)
                                : read_block(shipped(i, j).message, i, j, aggregates);
    });
    list_imports();
    host_.parents_of_children = children_.parents(unknowns_of_blocks());
    return std::move(host_);
  }

 private:
  // `write(message, blocks)` describes blocks that are made here for another rank, and
  // `read(message, i, j)` moves past one that was made for this rank.
  template <class Write, class Read>
  Messages ship(const Write& write, const Read& read) const {
    Messages outgoing;
    for (const Route& route : routes_.outgoing) write(outgoing.emplace_back(), route.made);
    Messages incoming = send_along(comm_, routes_, outgoing);
    for (std::size_t n = 0; n < incoming.size(); ++n) {
      const double* message = incoming[n].data();
      visit_cells(routes_.incoming[n].made, [&](int i, int j) { read(message, i, j); });
    }
    return incoming;
  }

  CellTable<int> counts_of_tile() const {
    CellTable<int> counts(tile_);
    visit_cells(made_here_, [&](int i, int j) { counts(i, j) = matches_.counts(i, j); });
    const auto write = [&](auto& message, const Box& blocks) {
      visit_cells(blocks, [&](int i, int j) { message.push_back(matches_.counts(i, j)); });
    };
    ship(write, [&](const double*& message, int i, int j) {
      counts(i, j) = static_cast<int>(*message++);
    });
    return counts;
  }

  HostArray<double> inverse_diagonals() const {
    const Numbering& numbering = host_.numbering;
    HostArray<double> inverses = make_unset_array<double>("diagonals", numbering.rows().cells());
    const auto invert = [&](const double*& diagonal, int i, int j) {
      const CellUnknowns unknowns = numbering.unknowns_in(i, j);
      inverses(unknowns.first) = 0.0;
      for (int member = 0; member < counts_(i, j); ++member)
        inverses(unknowns[member]) = 1 / *diagonal++;
    };
    const auto write = [&](auto& message, const Box& blocks) {
      matches_.visit_diagonals(blocks, [&](int, int, std::span<const double> diagonals) {
        message.insert(message.end(), diagonals.begin(), diagonals.end());
      });
    };
    matches_.visit_diagonals(made_here_, [&](int i, int j, std::span<const double> diagonals) {
      const double* first = diagonals.data();
      invert(first, i, j);
    });
    ship(write, invert);
    numbering.share(*exchanger_, inverses);
    return inverses;
  }

  void add_up(int i, int j, Aggregates& aggregates) const {
    aggregates.start(matches_.counts(i, j));
    children_.add_up(i, j, aggregates);
  }
  void read_block(const double*& message, int i, int j, Aggregates& aggregates) const {
    const int count = counts_(i, j);
    aggregates.start(count);
    for (int member = 0; member < count; ++member) take_from(message, member, aggregates);
  }

  // Returns the messages into which `found` points.
  Messages ship_aggregates(const CellTable<Shipped>& found) const {
    Aggregates aggregates(tiles_.box());
    const auto write = [&](auto& message, const Box& blocks) {
      visit_cells(blocks, [&](int i, int j) {
        add_up(i, j, aggregates);
        for (const Aggregate& aggregate : aggregates.all()) append_to(message, aggregate);
      });
    };
    return ship(write, [&](const double*& message, int i, int j) {
      found(i, j) = {message};
      read_block(message, i, j, aggregates);
    });
  }

  void list_imports() {
    for (const Route& route : routes_.incoming) {
      const std::size_t before = host_.imported.unknowns.size();
      visit_cells(route.touched, [&](int i, int j) {
        for (int member = 0; member < counts_(i, j); ++member) {
          const int unknown = host_.numbering.unknowns_in(i, j)[member];
          host_.imported.unknowns.push_back(unknown);
          host_.restricted_to.push_back(route.made.contains(i, j) ? unknown : nowhere);
        }
      });
      host_.imported.messages.push_back(
          {route.peer, static_cast<int>(host_.imported.unknowns.size() - before)});
    }
  }

  // This also numbers the exported unknowns.
  CellTable<CellUnknowns> unknowns_of_blocks() {
    CellTable<CellUnknowns> unknowns(matches_.touched);
    visit_cells(matches_.touched.within(tile_),
                [&](int i, int j) { unknowns(i, j) = host_.numbering.unknowns_in(i, j); });
    int next = static_cast<int>(host_.numbering.rows().cells());
    for (const Route& route : routes_.outgoing) {
      const int before = next;
      visit_cells(route.touched, [&](int i, int j) {
        unknowns(i, j) = {next, {next + 1, next + matches_.counts(i, j)}};
        next += matches_.counts(i, j);
      });
      for (int unknown = before; unknown < next; ++unknown)
        host_.exported.unknowns.push_back(unknown);
      host_.exported.messages.push_back({route.peer, next - before});
    }
    host_.vector_size = next;
    return unknowns;
  }

  Children& children_;
  const mpi::Communicator& comm_;
  const Matches& matches_;
  Decomposition tiles_;
  Box tile_;
  Routes routes_;
  Box made_here_;
  CellTable<int> counts_;  // of the unknowns in the tile's cells
  std::shared_ptr<ListExchanger> exchanger_;
  HostGraph host_;
};

}  // namespace

std::optional<HostGraph> coarsen(Children& children, double least_strength,
                                 const ExchangeOptions& options) {
  const TimedLevel& fine = children.level();
  const Matches matches(children, least_strength);
  std::int64_t total = 0;
  visit_cells(blocks_beginning_in(fine.tile()),
              [&](int i, int j) { total += matches.counts(i, j); });
  total = fine.comm().reduced(total, MPI_SUM);
  if (total == 0) return std::nullopt;
  return Coarsening(children, matches, total, options).finish();
}

}  // namespace halolab::aggregation
