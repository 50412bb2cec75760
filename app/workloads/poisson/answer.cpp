#include "workloads/poisson/answer.hpp"

#include <fmt/format.h>

#include "halolab/from_input/findings.hpp"
#include "halolab/input/spelling.hpp"
#include "job/text.hpp"

namespace halolab::app {
namespace {

// It is relative to what the tolerance multiplies.
double relative_residual(const Outcome& outcome) {
  const double residual = outcome.history.back().residual;
  return residual == 0 ? 0.0 : residual / outcome.scale;
}

std::string headline_of(const Outcome& outcome, Method method) {
  const std::string work =
      fmt::format("{} of {}", counted(outcome.iterations, "iteration"), name(method));
  if (outcome.status == Status::completed) return "completed the " + work + " asked for";
  return fmt::format(
      "{} after {}{}", name(outcome.status), work,
      outcome.status == Status::roundoff ? ": the residual is as small as doubles allow" : "");
}

void describe_accuracy(const Answer& answer, const Grid& grid, const Decomposition& tiles,
                       RunResult& result) {
  const Outcome& outcome = answer.outcome;
  const auto [iteration, residual, i, j] = outcome.history.back();
  const double relative = relative_residual(outcome);
  const double x = grid.x.centre(i);
  const double y = grid.y.centre(j);
  result.keys["residual"] = {{"max", residual},
                             {"relative", relative},
                             {"i", i},
                             {"j", j},
                             {"x", x},
                             {"y", y},
                             {"rank", tiles.owner_of_cell(i, j)}};
  result.add_line("residual", "{:.3e} ({:.2e} relative), largest at x = {:g}, y = {:g}", residual,
                  relative, x, y);
  result.add_line("accuracy", "{}", accuracy_text(outcome.accuracy));
  if (const auto& error = answer.error) {
    result.keys["error"] = {{"max", error->max}, {"rms", error->rms}};
    result.add_line("error", "{:.3e} at most, {:.3e} rms, against the exact answer", error->max,
                    error->rms);
  }
  result.keys["accuracy"] = {{"u", outcome.accuracy.u}, {"flow", outcome.accuracy.flow}};
  result.keys["spoilt_by_roundoff"] = outcome.spoilt_by_roundoff;
}

// Adding 0.0 keeps a -0 out of the summary.
void describe_balance(const Answer& answer, const Config& config, RunResult& result) {
  const auto& [method, outcome, stagnated, singular, flows, error] = answer;
  result.keys["source_total"] = outcome.source_total;
  result.keys["mean_removed"] = outcome.mean_removed;
  if (singular)
    result.add_line("mean", "{:.3e} taken from the source, as no side fixes u",
                    outcome.mean_removed);
  result.add_line("source", "{:.6g} in all, which the outflows{}{} should add up to",
                  outcome.source_total + 0.0,
                  config.regions.empty() ? "" : " and the regions' flows",
                  config.reaction.is_zero() ? "" : " and the reaction");

  std::vector<std::string> sides;
  for (const Side side : edges) {
    result.keys["outflow"][std::string(name(side))] = flows.outflow[side];
    sides.push_back(fmt::format("{} {:.6g}", name(side), flows.outflow[side] + 0.0));
  }
  result.add_line("outflow", "{}", fmt::join(sides, ", "));

  std::vector<std::string> named;
  result.keys["flows"] = Json::object();
  for (const auto& [title, flow] : named_flows(config, flows)) {
    result.keys["flows"][title] = flow;
    named.push_back(fmt::format("{} {:.6g}", in_quotes(title), flow + 0.0));
  }
  if (!named.empty())
    result.add_line("flows", "{}", abridged(named, 8, ", ", ", and {} more in the report"));

  result.keys["reaction_total"] = flows.reaction_total;
  if (!config.reaction.is_zero())
    result.add_line("reaction", "{:.6g} taken up by c u", flows.reaction_total + 0.0);
}

std::string way_on(const Config& config, const RunResult& result) {
  const std::string checkpoint = result.restart_file.string();
  if (config.checkpoint.file.empty()) return "there is no checkpoint.file to continue from";
  if (checkpoint.empty()) return "the checkpoint of this iteration could not be written";
  if (result.rescue_folder.empty()) return "--restart continues from " + checkpoint;
  return "to continue, add --restart --set checkpoint.file=" + checkpoint;
}

std::string shortfall(const Answer& answer, const Config& config) {
  if (answer.stagnated) return "the residual has stopped falling, so try another solver.method";
  const bool small = relative_residual(answer.outcome) <= config.solver.tolerance;
  return fmt::format("{}raise solver.max_iterations or solver.tolerance",
                     small ? "the residual is small, but the answer is not yet accurate, so " : "");
}

void warn_if_unsolved(const Answer& answer, const Config& config, RunResult& result) {
  const std::string next = way_on(config, result);
  if (result.status == Status::interrupted) {
    result.warnings.push_back(
        fmt::format("interrupted by a signal at iteration {}; {}", result.iterations, next));
  } else if (result.status == Status::not_converged) {
    result.warnings.push_back(fmt::format("not converged after {}: {}; {}",
                                          counted(result.iterations, "iteration"),
                                          shortfall(answer, config), next));
  } else if (result.status == Status::diverged) {
    result.warnings.push_back(
        fmt::format("diverged by iteration {}, so no field was written{}", result.iterations,
                    config.solver.omega ? "; try a smaller solver.omega" : ""));
  }
}

}  // namespace

void describe(const Answer& answer, const Config& config, const Decomposition& tiles,
              RunResult& result) {
  result.headline = headline_of(answer.outcome, answer.method);
  result.keys["method"] = name(answer.method);
  describe_accuracy(answer, config.grid, tiles, result);
  describe_balance(answer, config, result);
  warn_if_unsolved(answer, config, result);
}

}  // namespace halolab::app
