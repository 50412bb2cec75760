#include "plan/exchange_model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "halolab/exchange/transport.hpp"
#include "plan/excerpt.hpp"

namespace halolab::app {
namespace {

// What a rank itself spends, in units of the latency within a node: on sending one message and
// receiving one, and on entering MPI.
constexpr double latencies_to_post_message = 0.8;
constexpr double latencies_to_make_call = 0.1;

// The ranks of a node share its network card.
struct CardLoad {
  int busiest_rank;    // which sends the most to other nodes
  double bytes = 0.0;  // that leave the busiest node
};

// The nodes around the middle of the grid stand for all.
CardLoad card_load(const Pattern& pattern, const Nodes& nodes) {
  constexpr int ranks_each_way = 1024;
  const Decomposition& tiles = pattern.decomposition;
  const TileIndex centre{tiles.x.tiles() / 2, tiles.y.tiles() / 2};
  const int middle = tiles.is_dropped(centre) ? tiles.ranks() / 2 : tiles.rank_of(centre);
  CardLoad load{middle};
  if (nodes.of(tiles.ranks() - 1) == 0) return load;

  const int first_node = nodes.of(std::max(middle - ranks_each_way, 0));
  const int last_node = nodes.of(std::min(middle + ranks_each_way, tiles.ranks() - 1));
  const auto& node_of = nodes.of_rank;
  auto rank = static_cast<int>(std::lower_bound(node_of.begin(), node_of.end(), first_node) -
                               node_of.begin());
  double most_of_rank = 0.0;
  for (int node = first_node; node <= last_node; ++node) {
    double of_node = 0.0;
    for (; rank < tiles.ranks() && nodes.of(rank) == node; ++rank) {
      double of_rank = 0.0;
      for (const Link& link : Links(pattern, rank)) {
        if (nodes.of(link.peer) != node) of_rank += static_cast<double>(link.bytes);
      }
      if (of_rank > most_of_rank) load.busiest_rank = rank;
      most_of_rank = std::max(most_of_rank, of_rank);
      of_node += of_rank;
    }
    load.bytes = std::max(load.bytes, of_node);
  }
  return load;
}

// The simulator knows only messages. Cells that are packed into shared memory have arrived, but
// MPI sends a single row without packing it.
Interconnect as_used_by(const TransportSpec& transport, const Payload& payload,
                        Interconnect interconnect) {
  interconnect.on_node.latency *= transport.latencies_a_message;
  interconnect.off_node.latency *= transport.latencies_a_message;
  if (transport.uses_shared_memory && !payload.has_single_rows)
    interconnect.on_node.bandwidth = std::numeric_limits<double>::infinity();
  return interconnect;
}

// Messages travel side by side, but a rank posts them one by one.
double latencies_in_calls(const Pattern& phase, const ModeSpec& mode, const Nodes& nodes,
                          int rank) {
  const TransportSpec& transport = mode.transport();
  const Links all(phase, rank);
  PerSide<bool> by_mpi;
  for (const Link& link : all)
    by_mpi[link.side] = !transport.uses_shared_memory || !nodes.together(rank, link.peer);
  const Links links = all.only(by_mpi);
  if (links.size() == 0) return 0.0;
  if (&transport == &neighbor_collective) {
    std::set<int> peers;
    for (const Link& link : links) peers.insert(link.peer);
    return latencies_to_make_call + latencies_to_post_message * static_cast<double>(peers.size());
  }
  return latencies_to_make_call * static_cast<double>(mode.schedule(links).steps().size()) +
         latencies_to_post_message * transport.latencies_a_message * links.size();
}

double seconds_in_calls(const Pattern& pattern, const ModeSpec& mode, const Nodes& nodes,
                        const Machine& machine) {
  const std::vector<Pattern> phases = pattern.phases();
  double most = 0.0;
  for (int rank = 0; rank < pattern.decomposition.ranks(); ++rank) {
    double latencies = 0.0;
    for (const Pattern& phase : phases) latencies += latencies_in_calls(phase, mode, nodes, rank);
    most = std::max(most, latencies);
  }
  return most * machine.on_node.figure.latency;
}

// Cells are copied out and in, and each row of an array's column costs a cache line however narrow
// it is.
double seconds_packing(const Pattern& pattern, const Machine& machine) {
  constexpr double line_bytes = 64;
  const Payload& payload = pattern.payload;
  const Decomposition& tiles = pattern.decomposition;
  const GhostSides sides(pattern);
  const double a_row_of_columns =
      std::max(static_cast<double>(payload.left_and_right.per_cell), line_bytes * payload.arrays);
  const double a_column_of_rows =
      payload.has_single_rows ? 0.0 : static_cast<double>(payload.bottom_and_top.per_cell);
  const double bytes =
      sides.x * tiles.y.widest() * a_row_of_columns + sides.y * tiles.x.widest() * a_column_of_rows;
  return bytes / sizeof(double) * machine.cells.figure.update;
}

ExchangeTime modelled_exchange(const Pattern& pattern, const ModeSpec& mode, const Nodes& nodes,
                               const Machine& machine, int longest_chain = 0) {
  const CardLoad card = card_load(pattern, nodes);
  const Excerpt excerpt(pattern.decomposition, nodes, card.busiest_rank);
  const Pattern part{excerpt.tiles, pattern.halo, pattern.ghosts, pattern.corners, pattern.payload};
  const Interconnect networks =
      as_used_by(mode.transport(), pattern.payload,
                 {machine.on_node.figure, machine.off_node.figure, &excerpt.nodes});
  const Playback played = Simulator(part, mode).play(machine.eager_limit.figure, networks);
  const double chains = std::max(1.0, longest_chain / std::max<double>(played.longest_chain, 1));
  const double through_card =
      card.bytes > 0 ? networks.off_node.latency + card.bytes / networks.off_node.bandwidth : 0.0;
  return {seconds_packing(pattern, machine) + seconds_in_calls(part, mode, excerpt.nodes, machine),
          std::max(played.seconds * chains, through_card)};
}

// The benchmark had other tiles than the job. What carries over is how far the model was out there
// in this mode's time over the default mode's, on the messages that are nearest in size.
std::optional<double> measured_correction(const Pattern& pattern, const ModeSpec& mode,
                                          const ModeTimes& times, const Machine& machine) {
  const ModeSpec usual = ExchangeOptions{}.mode;
  const auto of_mode = times.seconds.find(name(mode));
  const auto of_usual = times.seconds.find(name(usual));
  if (of_mode == times.seconds.end() || of_usual == times.seconds.end()) return std::nullopt;

  const Decomposition& tiles = pattern.decomposition;
  const std::int64_t bytes = std::max(tiles.x.tiles() > 1 ? pattern.bytes({}, Side::left) : 0,
                                      tiles.y.tiles() > 1 ? pattern.bytes({}, Side::bottom) : 0);
  const double own_edge = static_cast<double>(bytes) / sizeof(double) / ModeTimes::halo;
  // The benchmark's sizes are up to 16 times apart.
  std::optional<int> edge;
  double least_factor = 16;
  for (const auto& [cells, seconds] : of_mode->second) {
    const double factor = std::max(cells / own_edge, own_edge / cells);
    if (factor >= least_factor || !of_usual->second.contains(cells)) continue;
    least_factor = factor;
    edge = cells;
  }
  if (!edge) return std::nullopt;

  // Two nodes of the ring are like all the others.
  const int ranks_a_node = std::clamp(times.ranks / times.nodes, 1, 32);
  const int ranks = ranks_a_node * std::min(times.nodes, 2);
  const Decomposition ring{Partition::even(*edge, 1, /*periodic=*/false),
                           Partition::even(ModeTimes::halo * ranks, ranks, /*periodic=*/true)};
  const auto measured_over_modelled = [&](const ModeSpec& which, double seconds) {
    const Nodes nodes = Nodes::filled(ranks, ranks_a_node);
    return seconds / modelled_exchange({ring, ModeTimes::halo}, which, nodes, machine).total();
  };
  return measured_over_modelled(mode, of_mode->second.at(*edge)) /
         measured_over_modelled(usual, of_usual->second.at(*edge));
}

double sides_with_ghosts(const Partition& cut, int halo) {
  if (halo == 0) return 0;
  return cut.wraps() ? 1 : cut.sides_with_neighbours();
}

}  // namespace

GhostSides::GhostSides(const Pattern& pattern)
    : x(sides_with_ghosts(pattern.decomposition.x, pattern.halo.x)),
      y(sides_with_ghosts(pattern.decomposition.y, pattern.halo.y)) {}

ExchangeTime time_of_exchange(const Pattern& pattern, const ModeSpec& mode, const Nodes& nodes,
                              const Machine& machine, int longest_chain) {
  const ExchangeTime time = modelled_exchange(pattern, mode, nodes, machine, longest_chain);
  if (!pattern.has_messages()) return time;
  const ModeTimes& times = machine.modes_on(nodes.of(pattern.decomposition.ranks() - 1) + 1).figure;
  const std::optional<double> factor = measured_correction(pattern, mode, times, machine);
  return factor ? ExchangeTime{*factor * time.working, *factor * time.waiting, true} : time;
}

// By recursive doubling, first within the nodes. Each step also posts a message.
double time_of_reduction(int ranks, const Nodes& nodes, const Machine& machine) {
  const int count = nodes.of(ranks - 1) + 1;
  const auto steps = [](double peers) { return std::ceil(std::log2(peers)); };
  const double on_node = machine.on_node.figure.latency;
  return steps(1.0 * ranks / count) * (on_node + on_node) +
         steps(count) * (machine.off_node.figure.latency + on_node);
}

}  // namespace halolab::app
