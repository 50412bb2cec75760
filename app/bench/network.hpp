#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "bench/bench.hpp"
#include "halolab/measure/units.hpp"

// What plain messages cost between pairs of ranks.
namespace halolab::bench {

inline constexpr int largest_probe = 4 << 20;

// The model seconds = latency + bytes / bandwidth.
struct MessageCost {
  double latency = 0.0;
  double bandwidth = 0.0;
  double misfit = 1.0;  // the largest factor between the model and a time that it was fitted to

  bool fits_poorly() const { return misfit > 2; }

  std::string text() const {
    return fmt::format("fit: {} + bytes / ({:.3g} GB/s)", format_seconds(latency), bandwidth / 1e9);
  }
  std::string misfit_text() const { return fmt::format("poor fit: {:.1f} times off", misfit); }

  Json keys() const {
    return {{"latency", latency},
            {"bandwidth", bandwidth},
            {"misfit", misfit},
            {"poor_fit", fits_poorly()}};
  }
};

// The bytes ascend. Where noise tilts the line below zero at either end, the smallest message gives
// the latency and the largest the bandwidth.
inline MessageCost fit_message_cost(const std::vector<double>& bytes,
                                    const std::vector<double>& seconds) {
  const LineFit line = fit_line(bytes, seconds);
  MessageCost cost = line.intercept > 0 && line.slope > 0
                         ? MessageCost{line.intercept, 1 / line.slope}
                         : MessageCost{seconds.front(), bytes.back() / seconds.back()};
  for (std::size_t n = 0; n < bytes.size(); ++n) {
    const double ratio = (cost.latency + bytes[n] / cost.bandwidth) / seconds[n];
    cost.misfit = std::max({cost.misfit, ratio, 1 / ratio});
  }
  return cost;
}

struct MeasuredLink {
  std::array<int, 2> ranks{};
  std::array<std::string, 2> hosts{};
  bool on_node = true;
  std::int64_t eager_limit = 0;  // the most bytes, up to largest_probe, sent before their receive
  MessageCost cost;              // one way
  bool noisy = false;            // the time of its smallest or largest message is
};

// Collective; the result is on rank 0. The links are those of a ring that visits the nodes one
// after another, so their number is that of the ranks, and every host is on two that leave it.
std::vector<MeasuredLink> measure_links(const mpi::Communicator& comm, const Options& options);

// Adds the typical link on a node and between nodes, and the links much slower than their like.
void summarise_links(const std::vector<MeasuredLink>& links, Findings& findings);

}  // namespace halolab::bench
