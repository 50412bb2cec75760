#include <fmt/core.h>

#include <cmath>
#include <memory>
#include <set>

#include "job/command.hpp"
#include "job/text.hpp"
#include "plan/plan.hpp"

namespace halolab::app {
namespace {

struct PlanFlags {
  InputFlags input;
  std::set<int> ranks;
  std::optional<std::int64_t> eager_limit;
  std::optional<int> ranks_a_node;
  std::vector<std::string> benches;
  std::optional<double> latency;
  std::optional<double> bandwidth;
};

Machine machine_of(const Job& job, const PlanFlags& flags) {
  Machine machine;
  for (const std::string& report : flags.benches) {
    job.protect(report);
    machine.learn_from(report);
  }
  if (flags.eager_limit) machine.eager_limit = {*flags.eager_limit, "as given"};
  if (flags.latency && flags.bandwidth) {
    machine.worst_network = {*flags.latency, *flags.bandwidth};
    machine.off_node = {*machine.worst_network, "as given"};
  }
  return machine;
}

void warn_of_weak_premises(const Job& job, const Machine& machine, const PlanFlags& flags) {
  for (const std::string& doubt : machine.doubts) job.warn(doubt);
  const int ranks = *flags.ranks.rbegin();
  const bool may_span_nodes = ranks > flags.ranks_a_node.value_or(machine.ranks_measured);
  if (machine.ranks_measured > 0 && machine.off_node.assumed() && may_span_nodes) {
    job.warn(fmt::format(
        "the benchmark had {} on one node, so it says nothing of the network that {} may need; "
        "run it on two nodes{}",
        counted(machine.ranks_measured, "rank"), counted(ranks, "rank"),
        flags.ranks_a_node ? "" : ", and give --ranks-per-node"));
  }
}

void warn_of_faulty_modes(const Job& job, const Plan& plan) {
  for (const ModePlan& row : plan.modes) {
    if (row.forecast.verdict != Verdict::faulty) continue;
    job.warn(fmt::format("mode {} is faulty: {}", name(row.mode), row.forecast.fault));
  }
}

Exit plan_command(const Job& job, const PlanFlags& flags) {
  const auto workload = choose_workload_to_plan(job, job.load(flags.input));
  const Machine machine = machine_of(job, flags);
  if (flags.ranks.size() > 1) {
    const ScalingCurve curve =
        make_scaling_curve(*workload, flags.ranks, flags.ranks_a_node, machine);
    job.print(scaling_curve_text(curve));
    warn_of_weak_premises(job, machine, flags);
    job.report(scaling_curve_report(curve));
    return Exit::done;
  }
  const Plan plan = make_plan(*workload, *flags.ranks.begin(), flags.ranks_a_node, machine);
  job.print(plan_text(plan));
  warn_of_weak_premises(job, machine, flags);
  warn_of_faulty_modes(job, plan);
  job.report(plan_report(plan));
  return Exit::done;
}

}  // namespace

Action define_plan(CLI::App& command) {
  const auto flags = std::make_shared<PlanFlags>();
  add_input_flags(command, flags->input);
  add_repeatable(command, "--ranks", flags->ranks, "N,...",
                 "The size of the job, or several sizes for a scaling curve")
      ->delimiter(',')
      ->required()
      ->transform(whole_number(1, most_planned_ranks));
  command
      .add_option("--ranks-per-node", flags->ranks_a_node,
                  "To tell traffic on a node from that between nodes")
      ->transform(whole_number(1, most_planned_ranks));
  add_eager_limit_flag(command, flags->eager_limit,
                       fmt::format("The largest send that MPI buffers, as in 65536 or 64KiB [{}]",
                                   Machine{}.eager_limit.figure));
  add_repeatable(
      command, "--bench", flags->benches, "REPORT",
      "Take the machine's figures from a report of bench exchange or bench memory; repeatable");
  auto* latency = command.add_option("--latency", flags->latency, "Of a message between nodes")
                      ->type_name("SECONDS")
                      ->check(number_within(0, 1000, "must be seconds from 0 to 1000, as in 2e-6"));
  auto* bandwidth =
      command.add_option("--bandwidth", flags->bandwidth, "Of a rank, between nodes")
          ->type_name("BYTES/S")
          ->check(number_within(1, INFINITY, "must be bytes a second, 1 or more, as in 10e9"));
  latency->needs(bandwidth);
  bandwidth->needs(latency);
  return [flags](Job& job) { return plan_command(job, *flags); };
}

}  // namespace halolab::app
