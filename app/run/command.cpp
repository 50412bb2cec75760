#include <algorithm>
#include <memory>

#include "job/command.hpp"
#include "run/run.hpp"

namespace halolab::app {
namespace {

Exit sum_up(const Job& job, const RunRecord& record, const RunFlags& flags) {
  const RunResult& result = record.result;
  if (job.is_root()) job.print(run_summary(record));
  if (flags.timings) job.print(timing_table(result));
  for (const std::string& warning : result.warnings) job.warn(warning);
  if (!result.errors.empty()) return Exit::failure;
  if (result.status == Status::interrupted) return Exit::interrupted;
  const bool unsolved = result.status == Status::not_converged || result.status == Status::diverged;
  return unsolved ? Exit::unsolved : Exit::done;
}

Exit run_command(const Job& job, const RunFlags& flags) {
  const Stopwatch total;
  const CpuTime cpu_at_start = process_cpu_time();
  const auto workload = choose_workload(job, job.load(flags.input, flags.trace));
  const ExchangeConfig& exchange = workload->config().exchange;
  // A deadlock that is left for a debugger never heeds a signal, and Ctrl-C must end it.
  if (is_safe(exchange.options.mode) || exchange.deadlock_after) catch_stop_signals();
  RunRecord record = run(job, *workload, flags);
  record.seconds.total = mpi::over_ranks(job.comm(), total.seconds());
  record.cpu = mpi::summed_over_ranks(job.comm(), process_cpu_time() - cpu_at_start);

  const RunResult& result = record.result;
  const Exit exit = record.deadlock.empty() ? sum_up(job, record, flags) : Exit::deadlock;
  if (job.is_root()) std::for_each(result.errors.begin(), result.errors.end(), print_error);
  job.report(run_report(record, warnings_printed(job.comm())), result.rescue_folder);
  return exit;
}

}  // namespace

Action define_run(CLI::App& command) {
  const auto flags = std::make_shared<RunFlags>();
  add_input_flags(command, flags->input);
  command.add_flag("--restart", flags->restart, "Continue from the checkpoint, if there is one");
  command.add_flag("--timings", flags->timings, "Print the seconds by level and operation");
  add_trace_flags(command, flags->trace);
  command.final_callback(catch_checkpoint_signals);
  return [flags](const Job& job) { return run_command(job, *flags); };
}

}  // namespace halolab::app
