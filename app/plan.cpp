#include "halolab/study/plan.hpp"

#include <fmt/core.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "command.hpp"
#include "plan_output.hpp"

namespace halolab::app {
namespace {

struct PlanFlags {
  InputFlags input;
  int ranks = 0;
  std::optional<std::int64_t> eager_limit;
  std::string bench;
  std::optional<double> latency;
  std::optional<double> bandwidth;
};

Machine machine_of(const Job& job, const PlanFlags& flags) {
  Machine machine;
  if (!flags.bench.empty()) {
    job.protect(flags.bench);
    machine = read_machine(flags.bench);
  }
  if (flags.eager_limit) machine.eager_limit = flags.eager_limit;
  if (flags.latency && flags.bandwidth) {
    if (!(*flags.latency >= 0 && *flags.latency <= 1e3 && *flags.bandwidth >= 1)) {
      throw Error(Fault::input,
                  "--latency must be from 0 to 1000 seconds, and --bandwidth at least 1 byte a "
                  "second, as in --latency 2e-6 --bandwidth 10e9");
    }
    machine.network = {*flags.latency, *flags.bandwidth};
  }
  return machine;
}

std::string eager_limit_origin(const PlanFlags& flags) {
  if (flags.eager_limit) return "as given";
  if (!flags.bench.empty()) return "measured in " + flags.bench;
  return "assumed; `halolab bench exchange` measures yours";
}

Exit plan_command(const Job& job, const PlanFlags& flags) {
  const Config config = job.load(flags.input);
  const Plan plan = make_plan(config, flags.ranks, machine_of(job, flags));
  job.print(plan_text(config, plan, eager_limit_origin(flags)));
  job.report(plan_report(config, plan));
  return Exit::done;
}

}  // namespace

Action define_plan(CLI::App& command) {
  const auto flags = std::make_shared<PlanFlags>();
  add_input_flags(command, flags->input);
  command.add_option("--ranks", flags->ranks, "The size of the job")
      ->required()
      ->transform(whole_number(1, most_planned_ranks));
  command
      .add_option("--eager-limit", flags->eager_limit,
                  fmt::format("The largest send that MPI buffers, as in 65536 or 64KiB [{}]",
                              usual_eager_limit))
      ->type_name("BYTES")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->check(CLI::Range(std::int64_t{0}, std::int64_t{1} << 50).description(""));
  command
      .add_option("--bench", flags->bench,
                  "Take eager limit, latency and bandwidth from a report of bench exchange")
      ->type_name("REPORT");
  auto* latency = command.add_option("--latency", flags->latency, "Of a message, to model times")
                      ->type_name("SECONDS");
  auto* bandwidth =
      command.add_option("--bandwidth", flags->bandwidth, "Of a rank, to model times")
          ->type_name("BYTES/S");
  latency->needs(bandwidth);
  bandwidth->needs(latency);
  return [flags](Job& job) { return plan_command(job, *flags); };
}

}  // namespace halolab::app
