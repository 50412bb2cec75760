#include "run/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "halolab/exchange/deadlock/watch.hpp"
#include "halolab/from_input/build_problem.hpp"
#include "halolab/io/sibling.hpp"
#include "job/command.hpp"
#include "job/deadlock_report.hpp"
#include "job/signals.hpp"
#include "run/progress.hpp"
#include "run/record.hpp"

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

bool may_have_checkpoint(const Config& config) {
  const std::filesystem::path& file = config.checkpoint.file;
  std::error_code absent;
  return !file.empty() && (exists(file, absent) || !io::siblings_of(file).empty());
}

void check_run_files(const Job& job, const Config& config, const RunFlags& flags) {
  std::vector<std::filesystem::path> targets = files_written(job.comm(), config);
  targets.emplace_back(flags.trace.file);
  job.check_targets(targets, config);
}

void note_start(const Job& job, const Config& config, bool restart, const RunStart& start) {
  if (start.iteration) {
    job.note(fmt::format("Continuing from iteration {} of {}", *start.iteration,
                         start.checkpoint.string()));
  } else if (!start.other_problem.empty()) {
    job.warn(fmt::format("starting afresh, as {}. That file is left alone", start.other_problem));
  } else if (restart) {
    const std::filesystem::path& file = config.checkpoint.file;
    job.note(fmt::format("Starting afresh, as there is no {}",
                         file.empty() ? "checkpoint.file" : file.string()));
  } else if (!start.checkpoint.empty()) {
    job.note(fmt::format("Starting afresh; only --restart reads {}", start.checkpoint.string()));
  }
}

// A deadlock is told as soon as it is known, however long the ranks then take to stop.
DeadlockWatch::Actions deadlock_actions(const Job& job, const Distribution& distribution,
                                        const mpi::Hosts& hosts) {
  const ModeSpec& mode = distribution.exchange.mode;
  const Decomposition& tiles = distribution.decomposition;
  return {[&job, &tiles, &hosts, mode](const Cycle& cycle) {
            job.print(deadlock_text(cycle, tiles, mode, hosts));
            print_error(fmt::format("deadlock in mode {}: {}", name(mode), cycle_line(cycle)));
          },
          [&tiles, mode](const Wait& wait) { end_on_suspicion(wait, tiles, mode); }};
}

// Two spellings of the input's path make one command.
std::string command_of(const InputFlags& input) {
  std::error_code unresolved;  // as a pipe is
  const std::string file = std::filesystem::canonical(input.file, unresolved);
  return fmt::format("{}\n{}", unresolved ? input.file : file, fmt::join(input.overrides, "\n"));
}

RunResult run_with_progress(const Job& job, const Config& config, const Distribution& distribution,
                            const RunFlags& flags, const std::optional<std::string>& shared_cores) {
  ProgressLine progress(job);
  Trace trace(job.comm());
  RunControls controls;
  controls.restart = flags.restart;
  controls.command = command_of(flags.input);
  controls.trace = flags.trace.file.empty() ? nullptr : &trace;
  controls.stop_requested = stop_signalled;
  controls.abandoned = [watch = distribution.exchange.watch] {
    return watch != nullptr && watch->alarmed();
  };
  controls.on_start = [&](const RunStart& start) {
    if (shared_cores) job.warn(*shared_cores);
    note_start(job, config, flags.restart, start);
  };
  controls.on_progress = [&](const Progress& now) {
    if (!controls.abandoned()) progress.update(now);
  };
  controls.on_warning = [&](const std::string& text) { job.warn(text); };
  RunResult result = run(job.comm(), config, distribution, controls);
  try {
    if (controls.trace != nullptr)
      trace.write(flags.trace.file, distribution.exchange.latency.seconds);
  } catch (const SharedError& error) {
    result.errors.emplace_back(error.what());
  }
  return result;
}

std::string way_on(const Config& config, const RunResult& result) {
  if (config.checkpoint.file.empty()) return "there is no checkpoint.file to continue from";
  if (result.checkpoint.empty()) return "the checkpoint of this iteration could not be written";
  if (result.rescue_folder.empty()) return "--restart continues from " + result.checkpoint.string();
  return "to continue, add --restart --set checkpoint.file=" + result.checkpoint.string();
}

std::string shortfall(const RunRecord& record) {
  if (record.result.stagnated)
    return "the residual has stopped falling, so try another solver.method";
  const bool small = record.relative_residual() <= record.config.solver.tolerance;
  return fmt::format("{}raise solver.max_iterations or solver.tolerance",
                     small ? "the residual is small, but the answer is not yet accurate, so " : "");
}

// Says why, if the solve fell short.
Exit judge_solve(const Job& job, const RunRecord& record) {
  const Config& config = record.config;
  const RunResult& result = record.result;
  const std::string next = way_on(config, result);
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

Exit sum_up(const Job& job, const RunRecord& record, const RunFlags& flags) {
  const RunResult& result = record.result;
  if (job.is_root()) job.print(run_summary(record));
  if (flags.timings) job.print(timing_table(result));
  for (const std::string& warning : warnings_about(result.outcome)) job.warn(warning);
  if (result.output.gave_way) {
    job.warn(fmt::format("a job with another input wrote {} during this run, so this output is {}",
                         record.config.output.file.string(), result.output.file.string()));
  }
  const Exit exit = judge_solve(job, record);
  return result.errors.empty() ? exit : Exit::failure;
}

Exit run_command(Job& job, const RunFlags& flags) {
  const Stopwatch total;
  const CpuTime cpu_at_start = process_cpu_time();
  mpi::Communicator& comm = job.comm();
  const Config config = job.load(flags.input, flags.trace);
  // A deadlock that is left for a debugger never reaches a checkpoint, and Ctrl-C must end it.
  if (is_safe(config.exchange.options.mode) || config.exchange.deadlock_after) catch_stop_signals();
  Distribution distribution =
      distribute(comm, config, flags.restart && may_have_checkpoint(config));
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
  const Exit exit = record.deadlock.empty() ? sum_up(job, record, flags) : Exit::deadlock;
  if (job.is_root()) std::for_each(result.errors.begin(), result.errors.end(), print_error);
  job.report(run_report(record, warnings_printed(comm)), result.rescue_folder);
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
  return [flags](Job& job) { return run_command(job, *flags); };
}

}  // namespace halolab::app
