#include "halolab/from_input/findings.hpp"

#include <fmt/core.h>

#include <cmath>

namespace halolab {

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

std::vector<std::string> warnings_about(const Outcome& outcome) {
  std::vector<std::string> warnings = outcome.warnings;
  if (outcome.spoilt_by_roundoff) {
    warnings.push_back(fmt::format(
        "round-off limits the answer, so u may be inaccurate ({}); look for a level of u far above "
        "its range, or an extreme jump in k, cell shape or alpha",
        accuracy_text(outcome.accuracy)));
  }
  return warnings;
}

}  // namespace halolab
