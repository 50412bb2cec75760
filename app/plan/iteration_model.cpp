#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "halolab/exchange/transport.hpp"
#include "plan/plan.hpp"

namespace halolab::app {
namespace {

// Three fields of this many cells stay in a core's share of the caches.
constexpr double cells_in_cache = 1 << 18;
// Of the calls themselves, beside the latency, in units of the latency within a node.
constexpr double calls_of_a_message = 1.0;

// A few of a level's tiles, with their own numbers for ranks. All but a chain of messages is over
// within so few. They lie around the first borders between nodes, where the slowest messages are.
struct Excerpt {
  Excerpt(const Decomposition& whole, const Nodes& all_nodes) {
    const auto node_at = [&](int column, int row) {
      return all_nodes.of(whole.rank_of({column, row}));
    };
    const Range columns = around_border(whole.x, [&](int n) { return node_at(n, 0); });
    const Range rows = around_border(whole.y, [&](int n) { return node_at(0, n); });
    tiles = {part_of(whole.x, columns), part_of(whole.y, rows)};
    for (int rank = 0; rank < tiles.ranks(); ++rank) {
      const TileIndex at = tiles.place(rank);
      nodes.of_rank.push_back(node_at(columns.begin + at.column, rows.begin + at.row));
    }
  }

  static Range around_border(const Partition& whole, const std::function<int(int)>& node_of) {
    const int count = std::min(whole.tiles(), 32);
    int border = 0;
    while (border < whole.tiles() && node_of(border) == node_of(0)) ++border;
    const int first = std::clamp(border - count / 2, 0, whole.tiles() - count);
    return {first, first + count};
  }
  static Partition part_of(const Partition& whole, const Range& kept) {
    std::vector<int> widths;
    for (int tile = kept.begin; tile < kept.end; ++tile) widths.push_back(whole.range(tile).size());
    return Partition::of_widths(widths, whole.periodic());
  }

  Decomposition tiles;
  Nodes nodes;
};

// The simulator knows only messages.
Interconnect as_used_by(const TransportSpec& transport, Interconnect interconnect) {
  const double calls = calls_of_a_message * interconnect.on_node.latency;
  for (Network* network : {&interconnect.on_node, &interconnect.off_node}) {
    network->latency = transport.latencies_a_message * (network->latency + calls);
  }
  if (transport.uses_shared_memory) interconnect.on_node.latency /= 2;
  return interconnect;
}

int neighbours_along(const Partition& cut) {
  return std::min(cut.tiles() - (cut.periodic() ? 0 : 1), 2);
}

// Prices one level.
class LevelModel {
 public:
  LevelModel(const Plan& plan, const LevelWork& work)
      : plan_(plan),
        work_(work),
        tiles_(work.distribution.decomposition),
        payload_(plan.workload.pattern(work.distribution).payload),
        excerpt_(tiles_, plan.nodes) {}

  double compute() const {
    const double width = tiles_.x.widest() + neighbours_along(tiles_.x) * work_.extra_rings;
    const double height = tiles_.y.widest() + neighbours_along(tiles_.y) * work_.extra_rings;
    const double arithmetic = work_.updates * cells().update;
    const double memory = width * height > cells_in_cache ? work_.passes * cells().pass : 0.0;
    return width * height * std::max(arithmetic, memory);
  }

  double exchange(int longest_chain) const {
    const double waiting = one_exchange(longest_chain);
    return work_.exchanges * (packing() + waiting) - hidden(waiting) + agglomeration();
  }

 private:
  const ModeSpec& mode() const { return work_.distribution.exchange.mode; }
  int halo() const { return work_.distribution.halo; }
  const CellCosts& cells() const { return plan_.machine.cells.figure; }
  Pattern pattern_on(const Decomposition& tiles) const {
    Pattern pattern = pattern_for(tiles, halo(), work_.ghosts, work_.distribution.exchange);
    pattern.payload = payload_;
    return pattern;
  }

  double one_exchange(int longest_chain) const {
    Interconnect interconnect = as_used_by(mode().transport(), plan_.interconnect());
    interconnect.nodes = &excerpt_.nodes;
    const Simulator simulator(pattern_on(excerpt_.tiles), mode());
    const Playback played =
        simulator.play(eager_limits(plan_.machine.eager_limit.figure), interconnect);
    const double chains = std::max(1.0, longest_chain / std::max<double>(played.longest_chain, 1));
    return std::max(played.seconds * chains, through_one_card(interconnect.off_node));
  }

  // The ranks of a node share its network card. The node in the middle stands for all.
  double through_one_card(const Network& network) const {
    const Nodes& nodes = plan_.nodes;
    if (nodes.of(tiles_.ranks() - 1) == 0) return 0.0;
    const int node = nodes.of(tiles_.rank_of({tiles_.x.tiles() / 2, tiles_.y.tiles() / 2}));
    const auto [first, last] = std::equal_range(nodes.of_rank.begin(), nodes.of_rank.end(), node);
    double bytes = 0.0;
    for (auto rank = first; rank != last; ++rank) {
      const auto number = static_cast<int>(rank - nodes.of_rank.begin());
      for (const Link& link : Links(pattern_on(tiles_), number)) {
        if (nodes.of(link.peer) != node) bytes += static_cast<double>(link.bytes);
      }
    }
    return bytes > 0 ? network.latency + bytes / network.bandwidth : 0.0;
  }

  // Cells are copied out and in, and a row of a column costs a cache line however narrow it is.
  double packing() const {
    constexpr int cells_a_line = 8;
    const double columns =
        1.0 * neighbours_along(tiles_.x) * tiles_.y.widest() * std::max(halo(), cells_a_line);
    const double rows =
        halo() > 1 ? 1.0 * neighbours_along(tiles_.y) * tiles_.x.widest() * halo() : 0.0;
    const double doubles_a_cell = 1.0 * payload_.left_and_right.per_cell / halo() / sizeof(double);
    return (columns + rows) * cells().update * doubles_a_cell;
  }

  // Coming back for the rim repeats about a halo's width of the work along each cut.
  double hidden(double waiting) const {
    if (!mode().overlaps() || work_.hideable == 0) return 0.0;
    const double rim =
        (2 * work_.extra_rings + 1) * (1.0 * neighbours_along(tiles_.y) / tiles_.y.widest() +
                                       8.0 * neighbours_along(tiles_.x) / tiles_.x.widest());
    const double pass = compute() / work_.hideable;
    return work_.hideable * std::max(std::min(waiting, (1 - rim) * pass) - 2 * rim * pass, 0.0);
  }

  double agglomeration() const {
    if (!work_.agglomerates) return 0.0;
    const bool spans_nodes = plan_.nodes.of(tiles_.ranks() - 1) > 0;
    const Network& network = (spans_nodes ? plan_.machine.off_node : plan_.machine.on_node).figure;
    const double bytes = 1.0 * sizeof(double) * tiles_.x.widest() * tiles_.y.widest();
    return 2 * (network.latency + bytes / network.bandwidth);
  }

  const Plan& plan_;
  const LevelWork& work_;
  const Decomposition& tiles_;
  Payload payload_;
  Excerpt excerpt_;
};

// By recursive doubling, first within the nodes.
double one_reduction(const Interconnect& interconnect, int ranks) {
  const int nodes = interconnect.nodes->of(ranks - 1) + 1;
  const auto steps = [](double count) { return std::ceil(std::log2(count)); };
  const Interconnect used = as_used_by(point_to_point, interconnect);
  return steps(1.0 * ranks / nodes) * used.on_node.latency + steps(nodes) * used.off_node.latency;
}

}  // namespace

IterationTime time_of_iteration(const Plan& plan, const ModeSpec& mode, int halo,
                                int longest_chain) {
  const IterationWork work = plan.workload.work(plan.distribution(mode, halo));
  IterationTime time{.reduce = work.reductions *
                               one_reduction(plan.interconnect(), plan.decomposition.ranks())};
  for (const LevelWork& level : work.levels) {
    const LevelModel model(plan, level);
    time.compute += model.compute();
    time.exchange += model.exchange(&level == work.levels.data() ? longest_chain : 0);
  }
  return time;
}

}  // namespace halolab::app
