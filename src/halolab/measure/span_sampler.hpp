#pragma once

#include <cstdint>

namespace halolab {

// Chooses which spans to time, so that reading the clock takes about 0.5% of a run. It takes all
// of them if they are far enough apart, and otherwise a random few, which stand for the rest.
class SpanSampler {
 public:
  // This one chooses none.
  SpanSampler() = default;
  // The run starts at `start`, and one reading of the clock takes `clock_seconds`.
  SpanSampler(double start, double clock_seconds)
      : start_(start), clock_seconds_(clock_seconds), countdown_(1) {}

  // Counts a span that is about to begin. If it is chosen, `weigh` must follow.
  bool chooses_next() { return countdown_ > 0 && --countdown_ == 0; }
  // Estimates the seconds of the chosen span and of those passed over before it.
  double weigh(double begin, double end);

 private:
  std::int64_t next_stride(double now);

  double start_ = 0.0;
  double clock_seconds_ = 0.0;
  std::int64_t countdown_ = 0;
  std::int64_t stride_ = 1;  // the spans from one that is chosen to the next
  std::int64_t spans_ = 0;
  std::uint64_t random_ = 0;
};

// How long one call of `wall_seconds` takes.
double seconds_to_read_clock();

}  // namespace halolab
