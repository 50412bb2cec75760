#include "halolab/problem/findings.hpp"

#include <fmt/core.h>

#include <cmath>
#include <optional>

namespace halolab {
namespace {

std::optional<std::string> imbalance_warning(const Config& config, const Outcome& outcome) {
  const bool all_periodic = periodic_x(config.boundaries) && periodic_y(config.boundaries);
  if (all_periodic || std::abs(outcome.mean_removed) <= 0.01 * outcome.mean_magnitude) return {};
  return fmt::format(
      "no side fixes u, and the source does not balance the flow through the "
      "sides: its mean excess of {:.6g} was removed",
      outcome.mean_removed);
}

std::optional<std::string> roundoff_warning(const Outcome& outcome) {
  if (!outcome.spoilt_by_roundoff) return {};
  return fmt::format(
      "round-off limits the answer, so u may be inaccurate ({}); look for a level of u far above "
      "its range, or an extreme jump in k, cell shape or alpha",
      accuracy_text(outcome.accuracy));
}

}  // namespace

std::vector<std::pair<std::string, double>> named_flows(const Config& config, const Flows& flows) {
  std::vector<std::pair<std::string, double>> named;
  named.reserve(config.regions.size() + config.parts.size());
  for (std::size_t n = 0; n < config.regions.size(); ++n)
    named.emplace_back(config.regions[n].name, flows.regions[n]);
  for (std::size_t n = 0; n < config.parts.size(); ++n)
    named.emplace_back(config.parts[n].name, flows.parts[n]);
  return named;
}

std::string accuracy_text(const Accuracy& accuracy) {
  const auto within = [](double bound, std::string_view what, std::string_view size) {
    return std::isfinite(bound) ? fmt::format("{} within {:.1e} of {}", what, bound, size)
                                : fmt::format("no bound for {}", what);
  };
  return within(accuracy.u, "u", "its range") + ", " +
         within(accuracy.flow, "the outflows", "the total flow");
}

std::vector<std::string> warnings_about(const Config& config, const Outcome& outcome) {
  std::vector<std::string> warnings;
  for (const auto& warning : {imbalance_warning(config, outcome), roundoff_warning(outcome)}) {
    if (warning) warnings.push_back(*warning);
  }
  return warnings;
}

}  // namespace halolab
