#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "halolab/study/bench/network.hpp"

namespace halolab::bench {
namespace {

constexpr double unusually_slow = 2.0;
constexpr std::size_t most_links_named = 10;

// The links on nodes, or those between them, taken together.
struct TypicalLink {
  std::int64_t eager_limit = largest_probe;  // the smallest
  MessageCost cost;                          // the medians
};

TypicalLink typical_of(const std::vector<MeasuredLink>& links) {
  TypicalLink typical;
  std::vector<double> latencies;
  std::vector<double> bandwidths;
  for (const MeasuredLink& link : links) {
    typical.eager_limit = std::min(typical.eager_limit, link.eager_limit);
    latencies.push_back(link.cost.latency);
    bandwidths.push_back(link.cost.bandwidth);
  }
  typical.cost = {estimate_median(latencies).median, estimate_median(bandwidths).median};
  return typical;
}

TypicalLink worse_of(const TypicalLink& a, const TypicalLink& b) {
  return {std::min(a.eager_limit, b.eager_limit),
          {std::max(a.cost.latency, b.cost.latency), std::min(a.cost.bandwidth, b.cost.bandwidth)}};
}

Json keys_of(const TypicalLink& link) {
  return {{"eager_limit", link.eager_limit},
          {"latency", link.cost.latency},
          {"bandwidth", link.cost.bandwidth}};
}

void add_if_slow(const MeasuredLink& link, const char* where, const MessageCost& usual,
                 Findings& findings) {
  const double ratio =
      std::max(link.cost.latency / usual.latency, usual.bandwidth / link.cost.bandwidth);
  if (ratio <= unusually_slow) return;
  Json& slow = findings.keys["slow_links"];
  slow.push_back({{"where", where},
                  {"ranks", link.ranks},
                  {"hosts", link.hosts},
                  {"latency", link.cost.latency},
                  {"bandwidth", link.cost.bandwidth},
                  {"ratio", ratio}});
  if (slow.size() <= most_links_named) {
    findings.remarks.push_back(fmt::format(
        "Slow link: rank {} on {} to rank {} on {}: {}, {:.1f} times worse than the median.",
        link.ranks[0], link.hosts[0], link.ranks[1], link.hosts[1], link.cost.text(), ratio));
  } else if (slow.size() == most_links_named + 1) {
    findings.remarks.emplace_back("The JSON report names more slow links.");
  }
}

}  // namespace

void summarise_links(const std::vector<MeasuredLink>& links, Findings& findings) {
  findings.keys.update({{"eager_limit", nullptr},
                        {"latency", nullptr},
                        {"bandwidth", nullptr},
                        {"links", Json::array()},
                        {"slow_links", Json::array()}});
  std::optional<TypicalLink> worst;
  for (const bool on_node : {true, false}) {
    std::vector<MeasuredLink> alike;
    std::copy_if(links.begin(), links.end(), std::back_inserter(alike),
                 [&](const MeasuredLink& link) { return link.on_node == on_node; });
    if (alike.empty()) continue;

    const char* where = on_node ? "on-node" : "off-node";
    const TypicalLink typical = typical_of(alike);
    worst = worse_of(worst.value_or(typical), typical);
    Json row{{"where", where}, {"count", alike.size()}};
    row.update(keys_of(typical));
    findings.keys["links"].push_back(row);
    findings.remarks.push_back(
        fmt::format("One message {}: {}. Eager limit: {}{} bytes.", where, typical.cost.text(),
                    typical.eager_limit == largest_probe ? "at least " : "", typical.eager_limit));
    for (const MeasuredLink& link : alike) add_if_slow(link, where, typical.cost, findings);
  }
  if (worst) findings.keys.update(keys_of(*worst));
}

}  // namespace halolab::bench
