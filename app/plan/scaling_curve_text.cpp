#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "halolab/measure/units.hpp"
#include "job/grid.hpp"
#include "job/text.hpp"
#include "job/tiles.hpp"
#include "plan/method_summary.hpp"
#include "plan/plan.hpp"

namespace halolab::app {
namespace {

bool has_time(const CurvePoint& point) { return point.fit && point.fit->own.iteration; }

double rank_seconds_of(const CurvePoint& point) {
  return point.ranks * point.fit->own.iteration->total();
}

// The first point that has a time is the `baseline`.
std::vector<std::string> curve_cells(const CurvePoint& point, const CurvePoint* baseline) {
  if (!point.fit) return {fmt::to_string(point.ranks), "no-fit"};
  const auto& [nodes, tiles, own] = *point.fit;
  const std::int64_t dropped = tiles.dropped(point.ranks);
  std::vector<std::string> cells{fmt::to_string(point.ranks),
                                 std::string(name(own.forecast.verdict)), fmt::to_string(nodes),
                                 fmt::format("{}x{}", tiles.px, tiles.py) +
                                     (dropped > 0 ? fmt::format(", {} dropped", dropped) : ""),
                                 halo_text(own.halo)};
  if (const auto& time = own.iteration) {
    for (const double seconds : {time->total(), time->compute, time->exchange, time->reduce})
      cells.push_back(seconds > 0 ? format_seconds(seconds) : "0");
    cells.push_back(
        fmt::format("{:.0f}%", 100 * rank_seconds_of(*baseline) / rank_seconds_of(point)));
  } else {
    cells.insert(cells.end(), 5, "-");
  }
  return cells;
}

std::string curve_table(const ScalingCurve& curve) {
  const std::vector<CurvePoint>& points = curve.points;
  const auto first = std::find_if(points.begin(), points.end(), has_time);
  const CurvePoint* baseline = first != points.end() ? &*first : nullptr;
  TextTable table({"ranks", "<verdict", "nodes", "<tiles", "halo",
                   std::string(curve.workload.iteration_noun()), "compute", "exchange", "reduce",
                   "efficiency"});
  for (const CurvePoint& point : points) table.add(curve_cells(point, baseline));
  return table.text();
}

std::string curve_remarks(const ScalingCurve& curve) {
  std::string text;
  const auto any_is = [&](Verdict verdict) {
    return std::any_of(curve.points.begin(), curve.points.end(), [&](const CurvePoint& point) {
      return point.fit && point.fit->own.forecast.verdict == verdict;
    });
  };
  if (any_is(Verdict::safe) && !is_safe(curve.workload.config().exchange.options.mode))
    text += "\nsafe: on those tiles. This mode can deadlock on others.";
  if (any_is(Verdict::unsafe)) text += "\nunsafe: completes only because MPI buffers the messages.";
  if (any_is(Verdict::deadlock)) text += "\ndeadlock: a plan for that count alone has the cycle.";
  for (const CurvePoint& point : curve.points) {
    if (!point.fit) text += fmt::format("\nno-fit on {}: {}", point.ranks, point.misfit);
  }
  if (!curve.ranks_a_node) {
    text += fmt::format("\nnodes: taken to be {}; give --ranks-per-node.",
                        curve.machine.off_node.assumed() ? "one" : "one for each rank");
  }
  return text.empty() ? text : '\n' + text;
}

}  // namespace

std::string scaling_curve_text(const ScalingCurve& curve) {
  const Config& input = curve.workload.config();
  int most_nodes = 1;
  bool nodes_are_shared = false;
  for (const CurvePoint& point : curve.points) {
    if (!point.fit) continue;
    most_nodes = std::max(most_nodes, point.fit->nodes);
    nodes_are_shared |= point.fit->nodes < point.ranks;
  }
  return fmt::format("{}: {}, {} in mode {}\n\n{}{}\n\n{}{}", input.file.string(), grid_text(input),
                     curve.workload.label(), name(input.exchange.options.mode), curve_table(curve),
                     curve_remarks(curve), method_paragraphs(curve.workload, curve.rivalry),
                     premises_text(curve.machine, most_nodes, nodes_are_shared));
}

}  // namespace halolab::app
