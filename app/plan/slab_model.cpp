#include "plan/slab_model.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "halolab/mesh/slabs.hpp"

namespace halolab::app {
namespace {

double bytes_of(std::int64_t cells) { return sizeof(double) * static_cast<double>(cells); }

// Counts and prices the messages of one slab after another. A test holds the counts to a real
// run's.
class SlabCounter {
 public:
  SlabCounter(const SlabWork& work, const Decomposition& tiles, const Nodes& nodes,
              const Machine& machine)
      : work_(work),
        tiles_(tiles),
        nodes_(nodes),
        machine_(machine),
        slabs_(tiles, work.along),
        model_{work.along, slabs_.blocks().count()} {}

  SlabModel count() {
    for (int block = 0; block < model_.blocks;) {
      const int rank = slabs_.rank_of(block);
      const Range slab = slabs_.slab_of(rank);
      add_rank(rank, slab);
      add_transposes(rank, slab);
      add_tree(rank, slab);
      block = slab.end;
    }
    model_.rounds_with_messages = 2 * static_cast<int>(seconds_by_span_.size());
    // A pair that lies on two ranks is joined and split while most others wait.
    const double updates = model_.most_lines * work_.updates +
                           static_cast<double>(seconds_by_span_.size()) * work_.updates_a_pair;
    model_.compute = slabs_.line_length() * updates * machine_.cells.figure.update;
    model_.exchange = 2 * seconds_of_transpose_;
    for (const auto& [span, seconds] : seconds_by_span_) model_.exchange += seconds;
    return model_;
  }

 private:
  const Network& network(bool on_node) const {
    return (on_node ? machine_.on_node : machine_.off_node).figure;
  }

  // Messages travel side by side, but posting each takes about the latency within a node.
  double seconds_for(std::int64_t messages, double bytes, bool on_node) const {
    const auto [latency, bandwidth] = network(on_node);
    return static_cast<double>(messages) * network(true).latency + latency + bytes / bandwidth;
  }

  void add_rank(int rank, const Range& slab) {
    ++model_.busy_ranks;
    const int lines = slabs_.blocks().lines_of(slab).size();
    if (lines < model_.most_lines) return;
    model_.most_lines = lines;
    model_.busiest_rank = rank;
  }

  // Every other tile sends a message for each block of the slab that it touches.
  std::int64_t messages_to_slab(const Box& own_tile, const Range& slab) const {
    const Partition& side_by_side = component(tiles_, across(work_.along));
    const auto blocks_touched = [&](const Range& lines) {
      return slabs_.blocks().touching(lines).within(slab).size();
    };
    const Range lines = slabs_.blocks().lines_of(slab);
    const int last = side_by_side.tile_of_cell(lines.end - 1);
    std::int64_t touches = 0;
    for (int tile = side_by_side.tile_of_cell(lines.begin); tile <= last; ++tile)
      touches += blocks_touched(side_by_side.range(tile));
    return touches * component(tiles_, work_.along).tiles() -
           blocks_touched(component(own_tile, across(work_.along)));
  }

  // A few cells on the slab's diagonal stand for all.
  double share_from_other_nodes(int rank, const Box& cells) const {
    constexpr int samples = 32;
    int far = 0;
    for (int n = 0; n < samples; ++n) {
      const auto at = [n](const Range& range) {
        return range.begin + static_cast<int>((n + 0.5) / samples * range.size());
      };
      if (!nodes_.together(rank, tiles_.owner_of_cell(at(cells.x), at(cells.y)))) ++far;
    }
    return 1.0 * far / samples;
  }

  void add_transposes(int rank, const Range& slab) {
    const Box tile = tiles_.tile(rank);
    const Box cells = slabs_.cells_of(slab);
    const std::int64_t staying = tile.within(cells).cells();
    const std::int64_t arriving = cells.cells() - staying;
    const std::int64_t messages = messages_to_slab(tile, slab);
    if (messages == 0) return;
    model_.transposes.count += 2 * messages;
    model_.transposes.bytes += 2 * arriving * std::int64_t{sizeof(double)};

    double sending = seconds_for(messages, bytes_of(arriving), /*on_node=*/true);
    if (const double share = share_from_other_nodes(rank, cells); share > 0) {
      // The ranks of a node share its network card.
      double& through_card = bytes_into_node_[nodes_.of(rank)];
      through_card += share * bytes_of(cells.cells());
      sending = std::max(sending, seconds_for(messages, through_card, /*on_node=*/false));
    }
    const double packing =
        static_cast<double>(arriving + tile.cells() - staying) * machine_.cells.figure.update;
    seconds_of_transpose_ = std::max(seconds_of_transpose_, packing + sending);
  }

  // A block joins the one whose number lacks its lowest bit. These are the blocks for which that
  // one is in another slab.
  void add_tree(int rank, const Range& slab) {
    for (int block = slab.begin; block > 0 && block < slab.end;) {
      const int span = 1 << std::countr_zero(static_cast<unsigned>(block));
      const bool on_node = nodes_.together(rank, slabs_.rank_of(block - span));
      model_.tree.count += 2;
      model_.tree.bytes += work_.bytes_up + work_.bytes_down;
      double& slowest = seconds_by_span_[span];
      slowest =
          std::max(slowest, seconds_for(1, static_cast<double>(work_.bytes_up), on_node) +
                                seconds_for(1, static_cast<double>(work_.bytes_down), on_node));
      block += span;
    }
  }

  const SlabWork& work_;
  const Decomposition& tiles_;
  const Nodes& nodes_;
  const Machine& machine_;
  Slabs slabs_;
  SlabModel model_;
  double seconds_of_transpose_ = 0.0;
  std::map<int, double> bytes_into_node_;
  std::map<int, double> seconds_by_span_;  // of a round up the tree, and the same one down
};

}  // namespace

SlabModel model_slabs(const SlabWork& work, const Decomposition& tiles, const Nodes& nodes,
                      const Machine& machine) {
  return SlabCounter(work, tiles, nodes, machine).count();
}

}  // namespace halolab::app
