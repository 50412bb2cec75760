#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "bench/network.hpp"

namespace halolab::bench {
namespace {

constexpr double unusually_slow = 2.0;
constexpr std::size_t most_links_named = 10;

const char* where_of(bool on_node) { return on_node ? "on-node" : "off-node"; }

// It has the links' smallest eager limit and their median cost, and is noisy if half of them are.
MeasuredLink typical_of(const std::vector<MeasuredLink>& links) {
  const auto median = [&](double MessageCost::*figure) {
    std::vector<double> values;
    for (const MeasuredLink& link : links) values.push_back(link.cost.*figure);
    return estimate_median(values).median;
  };
  MeasuredLink typical{.eager_limit = largest_probe,
                       .cost = {median(&MessageCost::latency), median(&MessageCost::bandwidth),
                                median(&MessageCost::misfit)}};
  std::size_t noisy = 0;
  for (const MeasuredLink& link : links) {
    typical.eager_limit = std::min(typical.eager_limit, link.eager_limit);
    if (link.noisy) ++noisy;
  }
  typical.noisy = 2 * noisy >= links.size();
  return typical;
}

MeasuredLink worse_of(const MeasuredLink& a, const MeasuredLink& b) {
  return {.eager_limit = std::min(a.eager_limit, b.eager_limit),
          .cost = {std::max(a.cost.latency, b.cost.latency),
                   std::min(a.cost.bandwidth, b.cost.bandwidth),
                   std::max(a.cost.misfit, b.cost.misfit)},
          .noisy = a.noisy || b.noisy};
}

Json keys_of(const MeasuredLink& link) {
  Json keys{{"eager_limit", link.eager_limit}};
  keys.update(link.cost.keys());
  keys["noisy"] = link.noisy;
  return keys;
}

std::string headline_of(const MeasuredLink& link, const char* where) {
  return fmt::format(
      "One message {0}: latency {1}{2}, bandwidth {1}{3:.3g} GB/s{4}, eager limit {5}{6} bytes.",
      where, link.noisy ? "~" : "", format_seconds(link.cost.latency), link.cost.bandwidth / 1e9,
      link.cost.fits_poorly() ? " (" + link.cost.misfit_text() + ")" : "",
      link.eager_limit == largest_probe ? "at least " : "", link.eager_limit);
}

void add_if_slow(const MeasuredLink& link, const MessageCost& usual, Findings& findings) {
  const double ratio =
      std::max(link.cost.latency / usual.latency, usual.bandwidth / link.cost.bandwidth);
  if (ratio <= unusually_slow) return;
  Json& slow = findings.keys["slow_links"];
  slow.push_back({{"where", where_of(link.on_node)},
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
                        {"misfit", nullptr},
                        {"poor_fit", nullptr},
                        {"noisy", nullptr},
                        {"links", Json::array()},
                        {"slow_links", Json::array()}});
  if (links.empty()) return;

  std::optional<MeasuredLink> worst;
  std::array<MessageCost, 2> usual;  // off a node and on one
  for (const bool on_node : {true, false}) {
    std::vector<MeasuredLink> alike;
    std::copy_if(links.begin(), links.end(), std::back_inserter(alike),
                 [&](const MeasuredLink& link) { return link.on_node == on_node; });
    const char* where = where_of(on_node);
    if (alike.empty()) {
      findings.remarks.push_back(
          fmt::format("One message {}: not measured, as {}.", where,
                      on_node ? "no two ranks share a node" : "all ranks share a node"));
      continue;
    }
    const MeasuredLink typical = typical_of(alike);
    worst = worse_of(worst.value_or(typical), typical);
    Json row{{"where", where}, {"count", alike.size()}};
    row.update(keys_of(typical));
    findings.keys["links"].push_back(row);
    findings.remarks.push_back(headline_of(typical, where));
    usual.at(on_node ? 1 : 0) = typical.cost;
  }
  if (worst) findings.keys.update(keys_of(*worst));

  for (const MeasuredLink& link : links)
    add_if_slow(link, usual.at(link.on_node ? 1 : 0), findings);
  if (links.size() == 1) {
    findings.remarks.emplace_back(
        "Slow links: two ranks have only one, and none to compare it with.");
  } else if (findings.keys["slow_links"].empty()) {
    findings.remarks.push_back(fmt::format("Slow links: none of {}.", links.size()));
  }
}

}  // namespace halolab::bench
