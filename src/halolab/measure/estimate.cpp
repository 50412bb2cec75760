#include "halolab/measure/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace halolab {
namespace {

// Each sample falls below the true median like the toss of a coin, so the chance that at most k of
// n do is a binomial tail. This is the largest k whose tail is within 2.5%, or else 0.
int samples_outside_interval(int n) {
  double log_chance = n * std::log(0.5);  // of exactly k; the chance itself would underflow
  double tail = 0.0;
  for (int k = 0;; ++k) {
    tail += std::exp(log_chance);
    if (tail > 0.025) return std::max(k - 1, 0);
    log_chance += std::log((n - k) / (k + 1.0));
  }
}

}  // namespace

Estimate estimate_median(std::vector<double> samples) {
  if (samples.empty()) return {};
  std::sort(samples.begin(), samples.end());
  const int n = static_cast<int>(samples.size());
  const int outside = samples_outside_interval(n);
  return {(samples[(n - 1) / 2] + samples[n / 2]) / 2, samples[outside], samples[n - 1 - outside],
          n};
}

LineFit fit_line(const std::vector<double>& x, const std::vector<double>& y) {
  if (x.empty()) return {};
  const auto weighted_mean = [&](const auto& term) {
    double sum = 0.0;
    double weights = 0.0;
    for (std::size_t n = 0; n < x.size(); ++n) {
      const double weight = 1 / (y[n] * y[n]);
      sum += weight * term(x[n] - x[0], y[n]);
      weights += weight;
    }
    return sum / weights;
  };
  const double mean_x = weighted_mean([](double a, double) { return a; });
  const double mean_y = weighted_mean([](double, double b) { return b; });
  const double variance =
      weighted_mean([&](double a, double) { return (a - mean_x) * (a - mean_x); });
  const double covariance =
      weighted_mean([&](double a, double b) { return (a - mean_x) * (b - mean_y); });
  const double slope = variance > 0 ? covariance / variance : 0.0;
  return {mean_y - slope * (x[0] + mean_x), slope};
}

}  // namespace halolab
