#include <fmt/format.h>

#include "halolab/measure/units.hpp"
#include "plan/plan.hpp"

namespace halolab::app {
namespace {

template <class Figure>
std::string origin_of(const Premise<Figure>& premise, std::string_view benchmark) {
  return premise.assumed() ? fmt::format("assumed; `halolab bench {}` measures yours", benchmark)
                           : premise.origin;
}

std::string network_premise(const Premise<Network>& network) {
  return fmt::format("{} latency and {:.3g} GB/s, {}", format_seconds(network.figure.latency),
                     network.figure.bandwidth / 1e9, origin_of(network, "exchange"));
}

std::string modes_premise(const Machine& machine, int nodes) {
  const Premise<ModeTimes>& times = machine.modes_on(nodes);
  if (!times.assumed()) return "their calls and rounds, and their times as " + times.origin;
  return fmt::format("only their calls and rounds; `halolab bench exchange` on {} times them",
                     nodes > 1 ? "several nodes" : "one node");
}

}  // namespace

std::string premises_text(const Machine& machine, int nodes, bool nodes_are_shared) {
  std::string text = "Times are a model, not a measurement. It rests on:";
  const auto add = [&text](std::string_view label, const std::string& line) {
    text += fmt::format("\n  {:<13}{}", label, line);
  };
  add("eager limit", fmt::format("{} bytes, {}", machine.eager_limit.figure,
                                 origin_of(machine.eager_limit, "exchange")));
  if (nodes_are_shared) add("on a node", network_premise(machine.on_node));
  if (nodes > 1) add("off a node", network_premise(machine.off_node));
  add("the modes", modes_premise(machine, nodes));
  const CellCosts& cells = machine.cells.figure;
  add("a cell",
      fmt::format("{:.2g} ns a sweep in cache and {:.2g} ns from memory, {}", 1e9 * cells.update,
                  1e9 * cells.pass, origin_of(machine.cells, "memory")));
  return text;
}

}  // namespace halolab::app
