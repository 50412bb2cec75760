#include "halolab/measure/span_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "halolab/measure/clock.hpp"

namespace halolab {

double SpanSampler::weigh(double begin, double end) {
  // A span that is timed is longer than the others, by one reading of the clock.
  const double seconds = static_cast<double>(stride_) * std::max(0.0, end - begin - clock_seconds_);
  spans_ += stride_;
  countdown_ = stride_ = next_stride(end);
  return seconds;
}

std::int64_t SpanSampler::next_stride(double now) {
  // These tell how often spans come, and give a run of few iterations its exact times.
  constexpr std::int64_t first_spans = 256;
  constexpr double affordable_share = 0.005;
  // Beside its two readings, a timed span costs about as much in cold code and missed branches.
  const double cost_of_all = 4 * clock_seconds_ * static_cast<double>(spans_);
  const double budget = affordable_share * (now - start_);
  if (spans_ < first_spans || cost_of_all <= budget || budget <= 0) return 1;

  // A fixed stride could meet the same span of every iteration.
  random_ = random_ * 6364136223846793005U + 1442695040888963407U;
  const auto mean = static_cast<std::uint64_t>(std::ceil(cost_of_all / budget));
  return static_cast<std::int64_t>(1 + (random_ >> 32U) % (2 * mean - 1));
}

double seconds_to_read_clock() {
  constexpr int readings = 8;
  double least = std::numeric_limits<double>::infinity();
  for (int trial = 0; trial < 4; ++trial) {
    const double first = wall_seconds();
    double last = first;
    for (int n = 0; n < readings; ++n) last = wall_seconds();
    least = std::min(least, (last - first) / readings);
  }
  return least;
}

}  // namespace halolab
