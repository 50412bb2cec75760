#include "halolab/commands/run.hpp"

#include <fmt/core.h>

#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "command.hpp"
#include "deadlock_report.hpp"
#include "halolab/exchange/deadlock_watch.hpp"
#include "halolab/problem/problem.hpp"
#include "progress.hpp"
#include "run_record.hpp"
#include "signals.hpp"

namespace halolab::app {
namespace {

struct RunFlags {
  InputFlags input;
  TraceFlags trace;
  bool restart = false;
  bool timings = false;
};

mpi::Waiting waiting_for(const ExchangeConfig& exchange, bool cores_shared) {
  const bool polls = cores_shared || !is_safe(exchange.options.mode);
  return exchange.wait.value_or(polls ? mpi::Waiting::poll : mpi::Waiting::block);
}

void check_run_files(const Job& job, const Config& config, const RunFlags& flags) {
  std::vector<std::filesystem::path> targets = files_written(job.comm(), config);
  targets.emplace_back(flags.trace.file);
  job.check_targets(targets, config);
}

void note_restart(const Job& job, const std::filesystem::path& checkpoint, bool asked,
                  std::optional<std::int64_t> iteration) {
  if (iteration) {
    job.note(fmt::format("Continuing from iteration {} of {}", *iteration, checkpoint.string()));
  } else if (asked) {
    job.note(fmt::format("Starting afresh, as there is no {}",
                         checkpoint.empty() ? "checkpoint.file" : checkpoint.string()));
  } else if (std::error_code ignored; job.is_root() && exists(checkpoint, ignored)) {
    job.note(fmt::format("Starting afresh; only --restart reads {}", checkpoint.string()));
  }
}

// A deadlock is told as soon as it is known, however long the ranks then take to stop.
DeadlockWatch::Actions deadlock_actions(const Job& job, const Distribution& distribution,
                                        const mpi::Hosts& hosts) {
  const Mode mode = distribution.exchange.mode;
  const Decomposition& tiles = distribution.decomposition;
  return {[&job, &tiles, &hosts, mode](const Cycle& cycle) {
            job.print(deadlock_text(cycle, tiles, mode, hosts));
            print_error(fmt::format("deadlock in mode {}: {}", name(mode), cycle_line(cycle)));
          },
          [&tiles, mode](const Wait& wait) { end_on_suspicion(wait, tiles, mode); }};
}

RunResult run_with_progress(const Job& job, const Config& config, const Distribution& distribution,
                            const RunFlags& flags, const std::optional<std::string>& shared_cores) {
  ProgressLine progress(job);
  Trace trace(job.comm());
  RunControls controls;
  controls.restart = flags.restart;
  controls.trace = flags.trace.file.empty() ? nullptr : &trace;
  controls.stop_requested = stop_signalled;
  controls.abandoned = [watch = distribution.exchange.watch] {
    return watch != nullptr && watch->alarmed();
  };
  controls.on_start = [&](std::optional<std::int64_t> iteration) {
    if (shared_cores) job.warn(*shared_cores);
    note_restart(job, config.checkpoint.file, flags.restart, iteration);
  };
  controls.on_progress = [&](const Progress& now) {
    if (!controls.abandoned()) progress.update(now);
  };
  controls.on_checkpoint_failure = [&](const std::string& cause) {
    job.warn(cause + "; going on without this checkpoint");
  };
  RunResult result = run(job.comm(), config, distribution, controls);
  if (controls.trace != nullptr)
    trace.write(flags.trace.file, distribution.exchange.latency.seconds);
  return result;
}

std::string way_on(const std::filesystem::path& checkpoint, bool written) {
  if (checkpoint.empty()) return "there is no checkpoint.file to continue from";
  return written ? "--restart continues from " + checkpoint.string()
                 : "the checkpoint of this iteration could not be written";
}

std::string shortfall(const RunRecord& record) {
  if (record.result.stagnated)
    return "the residual has stopped falling, so try another solver.method";
  const bool small = record.relative_residual() <= record.config.solver.tolerance;
  return fmt::format("{}raise solver.max_iterations or solver.tolerance",
                     small ? "the residual is small, but the answer is not yet accurate, so " : "");
}

// Says why, if the run fell short.
Exit conclude(const Job& job, const RunRecord& record) {
  const Config& config = record.config;
  const RunResult& result = record.result;
  const std::string next = way_on(config.checkpoint.file, result.wrote_checkpoint);
  const std::int64_t iterations = result.outcome.iterations;
  switch (result.outcome.status) {
    case Status::interrupted:
      job.warn(fmt::format("interrupted by a signal at iteration {}; {}", iterations, next));
      return Exit::interrupted;
    case Status::not_converged:
      job.warn(fmt::format("not converged after {} iterations: {}; {}", iterations,
                           shortfall(record), next));
      return Exit::unsolved;
    case Status::diverged:
      job.warn(fmt::format("diverged by iteration {}, so no field was written{}", iterations,
                           config.solver.omega ? "; try a smaller solver.omega" : ""));
      return Exit::unsolved;
    default:
      return Exit::done;
  }
}

Exit run_command(Job& job, const RunFlags& flags) {
  const Stopwatch total;
  const CpuTime cpu_at_start = process_cpu_time();
  mpi::Communicator& comm = job.comm();
  const Config config = job.load(flags.input, flags.trace);
  // A deadlock that is left for a debugger never reaches a checkpoint, and Ctrl-C must end it.
  if (is_safe(config.exchange.options.mode) || config.exchange.deadlock_after) catch_stop_signals();
  Distribution distribution = distribute(comm, config, flags.restart);
  check_run_files(job, config, flags);
  job.check_data(config);

  const mpi::Hosts hosts = mpi::gather_hosts(comm);
  const mpi::Placement placement = mpi::gather_placement(comm);
  const auto shared_cores = mpi::shared_cores_warning(placement);
  comm.set_waiting(waiting_for(config.exchange, comm.any(shared_cores.has_value())));

  distribution.exchange.may_hang = !config.exchange.deadlock_after;
  std::optional<DeadlockWatch> watch;
  if (const auto patience = config.exchange.deadlock_after) {
    distribution.exchange.watch =
        &watch.emplace(comm, *patience, deadlock_actions(job, distribution, hosts));
  }
  const RunResult result = run_with_progress(job, config, distribution, flags, shared_cores);
  const RunRecord record{config,
                         distribution,
                         result,
                         comm.waiting(),
                         placement,
                         hosts,
                         mpi::over_ranks(comm, total.seconds()),
                         mpi::summed_over_ranks(comm, process_cpu_time() - cpu_at_start),
                         watch ? watch->finish() : Cycle{}};
  if (!record.deadlock.empty()) {
    job.report(run_report(record));
    return Exit::deadlock;
  }
  if (job.is_root()) job.print(run_summary(record));
  if (flags.timings) job.print(timing_table(result));
  for (const std::string& warning : warnings_about(config, result.outcome)) job.warn(warning);
  job.report(run_report(record));
  return conclude(job, record);
}

}  // namespace

Action define_run(CLI::App& command) {
  const auto flags = std::make_shared<RunFlags>();
  add_input_flags(command, flags->input);
  command.add_flag("--restart", flags->restart, "Continue from the checkpoint, if there is one");
  command.add_flag("--timings", flags->timings, "Print the seconds by level and operation");
  add_trace_flags(command, flags->trace);
  command.final_callback(catch_checkpoint_signal);
  return [flags](Job& job) { return run_command(job, *flags); };
}

}  // namespace halolab::app
