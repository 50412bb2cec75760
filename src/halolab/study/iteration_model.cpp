#include "halolab/study/iteration_model.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace halolab {
namespace {

// Three fields of this many cells stay in a core's share of the caches.
constexpr double cells_in_cache = 1 << 18;
// A varying k brings two more fields, and a division.
constexpr double price_of_varying_k = 2.0;
// Of the calls themselves, beside the latency, in units of the latency within a node.
constexpr double calls_of_a_message = 1.0;

// The first tiles of a level, with their own numbers for ranks. All but a chain of messages is over
// within so few.
struct Corner {
  Corner(const Decomposition& whole, const Nodes& all_nodes)
      : tiles{first_tiles(whole.x), first_tiles(whole.y)} {
    for (int rank = 0; rank < tiles.ranks(); ++rank) {
      nodes.of_rank.push_back(all_nodes.of(whole.rank_of(tiles.place(rank))));
    }
  }
  static Partition first_tiles(const Partition& whole) {
    constexpr int most = 32;
    std::vector<int> widths(std::min(whole.tiles(), most));
    for (int tile = 0; tile < std::ssize(widths); ++tile) widths[tile] = whole.range(tile).size();
    return Partition::of_widths(widths, whole.periodic());
  }

  Decomposition tiles;
  Nodes nodes;
};

// The simulator knows only messages.
Fabric as_used_by(Mode mode, Fabric fabric) {
  const double calls = calls_of_a_message * fabric.on_node.latency;
  for (Network* network : {&fabric.on_node, &fabric.off_node}) {
    const int trips = mode == Mode::rma ? 3 : 1;  // post, put and complete
    network->latency = trips * (network->latency + calls);
  }
  if (mode == Mode::shared) fabric.on_node.latency /= 2;
  return fabric;
}

int neighbours_along(const Partition& cut) {
  return std::min(cut.tiles() - (cut.periodic() ? 0 : 1), 2);
}

// Prices one level.
class LevelModel {
 public:
  LevelModel(const IterationModel& model, const LevelWorkload& work)
      : model_(model),
        work_(work),
        tiles_(work.distribution.decomposition),
        corner_(tiles_, *model.fabric.nodes) {}

  double compute() const {
    const double width = tiles_.x.widest() + neighbours_along(tiles_.x) * work_.extra_rings;
    const double height = tiles_.y.widest() + neighbours_along(tiles_.y) * work_.extra_rings;
    const double arithmetic = work_.updates * model_.cells.update;
    const double memory = width * height > cells_in_cache ? work_.passes * model_.cells.pass : 0.0;
    return width * height * std::max(arithmetic, memory) *
           (model_.varying_k ? price_of_varying_k : 1);
  }

  double exchange(int longest_chain) const {
    const double waiting = one_exchange(longest_chain);
    return work_.exchanges * (packing() + waiting) - hidden(waiting) + regrouping();
  }

 private:
  Mode mode() const { return work_.distribution.exchange.mode; }
  int halo() const { return work_.distribution.halo; }

  double one_exchange(int longest_chain) const {
    Fabric fabric = as_used_by(mode(), model_.fabric);
    fabric.nodes = &corner_.nodes;
    const Simulator simulator({corner_.tiles, halo(), work_.corners}, mode());
    const Playback played = simulator.play(eager_limits(model_.eager_limit), fabric);
    return played.seconds *
           std::max(1.0, longest_chain / std::max<double>(played.longest_chain, 1));
  }

  // Cells are copied out and in, and a row of a column costs a cache line however narrow it is.
  double packing() const {
    constexpr int cells_a_line = 8;
    const double columns =
        1.0 * neighbours_along(tiles_.x) * tiles_.y.widest() * std::max(halo(), cells_a_line);
    const double rows =
        halo() > 1 ? 1.0 * neighbours_along(tiles_.y) * tiles_.x.widest() * halo() : 0.0;
    return (columns + rows) * model_.cells.update;
  }

  // Coming back for the rim repeats about a halo's width of the work along each cut.
  double hidden(double waiting) const {
    if (mode() != Mode::overlap || work_.hideable == 0) return 0.0;
    const double rim =
        (2 * work_.extra_rings + 1) * (1.0 * neighbours_along(tiles_.y) / tiles_.y.widest() +
                                       8.0 * neighbours_along(tiles_.x) / tiles_.x.widest());
    const double pass = compute() / work_.hideable;
    return work_.hideable * std::max(std::min(waiting, (1 - rim) * pass) - 2 * rim * pass, 0.0);
  }

  double regrouping() const {
    if (!work_.regroups) return 0.0;
    const bool spans_nodes = model_.fabric.nodes->of(tiles_.ranks() - 1) > 0;
    const Network& network = spans_nodes ? model_.fabric.off_node : model_.fabric.on_node;
    const double bytes = 1.0 * sizeof(double) * tiles_.x.widest() * tiles_.y.widest();
    return 2 * (network.latency + bytes / network.bandwidth);
  }

  const IterationModel& model_;
  const LevelWorkload& work_;
  const Decomposition& tiles_;
  Corner corner_;
};

// By recursive doubling, first within the nodes.
double one_reduction(const Fabric& fabric, int ranks) {
  const int nodes = fabric.nodes->of(ranks - 1) + 1;
  const auto steps = [](double count) { return std::ceil(std::log2(count)); };
  const Fabric used = as_used_by(Mode::nonblocking, fabric);
  return steps(1.0 * ranks / nodes) * used.on_node.latency + steps(nodes) * used.off_node.latency;
}

}  // namespace

IterationTime IterationModel::time_of(const Workload& work, int longest_chain) const {
  const int ranks = work.levels.front().distribution.decomposition.ranks();
  IterationTime time{.reduce = work.reductions * one_reduction(fabric, ranks)};
  for (const LevelWorkload& level : work.levels) {
    const LevelModel model(*this, level);
    time.compute += model.compute();
    time.exchange += model.exchange(&level == work.levels.data() ? longest_chain : 0);
  }
  return time;
}

}  // namespace halolab
