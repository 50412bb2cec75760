#pragma once

#include <vector>

namespace halolab {

// With fewer samples, not even their whole range holds the true median 95 times in 100.
inline constexpr int fewest_trusted_samples = 6;

// A median, and an interval that holds the true one with a probability of 95% or more whatever the
// distribution.
struct Estimate {
  double median = 0.0;
  double low = 0.0;
  double high = 0.0;
  int samples = 0;

  // Whether there are too few samples, or the interval is wider than a fifth of the median.
  bool noisy() const { return samples < fewest_trusted_samples || high - low > 0.2 * median; }
  // If so, neither may be called the faster.
  bool overlaps(const Estimate& other) const { return low <= other.high && other.low <= high; }
  Estimate times(double factor) const {
    return {factor * median, factor * low, factor * high, samples};
  }
};

// No samples give zeros.
Estimate estimate_median(std::vector<double> samples);

struct LineFit {
  double intercept = 0.0;
  double slope = 0.0;
};

// Least squares in the relative error of a positive y, so that where times span decades the long
// ones do not drown the intercept. The line is flat unless two x differ.
LineFit fit_line(const std::vector<double>& x, const std::vector<double>& y);

}  // namespace halolab
