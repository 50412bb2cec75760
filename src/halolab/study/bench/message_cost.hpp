#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "halolab/measure/estimate.hpp"
#include "halolab/measure/units.hpp"

namespace halolab::bench {

// The model seconds = latency + bytes / bandwidth.
struct MessageCost {
  double latency = 0.0;
  double bandwidth = 0.0;

  std::string text() const {
    return fmt::format("{} + {:.3g} GB/s", format_seconds(latency), bandwidth / 1e9);
  }
};

// The bytes ascend. Where noise tilts the line below zero at either end, the smallest message gives
// the latency and the largest the bandwidth.
inline MessageCost fit_message_cost(const std::vector<double>& bytes,
                                    const std::vector<double>& seconds) {
  const LineFit line = fit_line(bytes, seconds);
  if (line.intercept > 0 && line.slope > 0) return {line.intercept, 1 / line.slope};
  return {seconds.front(), bytes.back() / seconds.back()};
}

}  // namespace halolab::bench
