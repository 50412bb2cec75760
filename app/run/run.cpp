#include "run/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "halolab/exchange/deadlock/explanation.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/io/trace.hpp"
#include "halolab/measure/profile_region.hpp"
#include "job/deadlock_report.hpp"

namespace halolab::app {
namespace {

// A deadlock is told as soon as it is known, however long the ranks then take to stop.
DeadlockWatch::Actions deadlock_actions(const Job& job, const RunRecord& record) {
  const ExchangeOptions& options = record.workload.config().exchange.options;
  const ModeSpec& mode = options.mode;
  return {
      [&](const Cycle& cycle) {
        job.print(
            explain_deadlock(cycle, record.tiles, options, record.traffic.corners, record.hosts) +
            "\n\nUse --set exchange.mode=nonblocking, which posts every receive before it "
            "waits.\n`halolab plan` tells which modes hang before a job is run.");
        print_error(fmt::format("deadlock in mode {}: {}", name(mode), cycle_line(cycle)));
      },
      [&](const Wait& wait) { end_on_suspicion(wait, record.tiles, options); }};
}

// Collective. Computing is all that is neither exchanging nor reducing.
TimeShares shares_of(const mpi::Communicator& comm, const mpi::RankSeconds& iterating) {
  const auto mean_seconds = [&comm](auto... activities) {
    return mpi::over_ranks(comm, (comm.timeline().total(activities) + ...)).mean;
  };
  const double exchange =
      mean_seconds(Activity::pack, Activity::send, Activity::receive, Activity::wait);
  const double reduce = mean_seconds(Activity::reduce);
  // Estimates from a sample can come to more than the whole.
  const double whole = std::max(iterating.mean, exchange + reduce);
  if (whole <= 0) return {};
  return {(whole - (exchange + reduce)) / whole, exchange / whole, reduce / whole};
}

void run_phases(const Job& job, std::unique_ptr<Run> run, const std::string& trace_file,
                RunRecord& record) {
  const ExchangeOptions& exchange = record.workload.config().exchange.options;
  const auto timed = [&job](std::string_view phase, const mpi::Work& work) {
    return mpi::time_once(job.comm(), [&] {
      const ProfileRegion region(phase);
      work();
      finish_kernels();
    });
  };
  Trace trace(job.comm());
  record.seconds.input = timed("input", [&] { run->read_input(); });
  // Bad input gets its one message and no other.
  if (const auto warning = mpi::shared_cores_warning(record.placement)) job.warn(*warning);
  record.seconds.setup = timed("setup", [&] { run->set_up(); });
  record.seconds.solve = timed("solve", [&] {
    trace_file.empty() ? job.comm().timeline().start_sampling() : trace.start_section();
    run->iterate();
    job.comm().timeline().stop();
  });
  record.shares = shares_of(job.comm(), record.seconds.solve);
  if (!trace_file.empty()) trace.end_section(section_title(exchange.mode, record.tiles));
  record.seconds.output = timed("output", [&] { record.result = run->finish(); });
  if (trace_file.empty()) return;
  if (const auto failure = failure_of([&] { trace.write(trace_file, exchange.latency.seconds); }))
    record.result.errors.push_back(*failure);
}

}  // namespace

RunRecord run(const Job& job, const Workload& workload, const RunFlags& flags) {
  mpi::Communicator& comm = job.comm();
  const Config& config = workload.config();
  Distribution distribution = workload.distribute(comm, config.decomposition, flags.restart);
  std::unique_ptr<Run> phases = workload.start_run({job, distribution, flags});
  job.check_data(config);

  RunRecord record{workload, distribution.decomposition};
  record.hosts = mpi::gather_hosts(comm);
  record.placement = mpi::gather_placement(comm);
  record.traffic = count_traffic(workload.pattern(distribution), record.hosts.nodes);
  const bool polls = comm.any(mpi::shared_cores_warning(record.placement).has_value()) ||
                     !is_safe(distribution.exchange.mode);
  record.waiting = config.exchange.wait.value_or(polls ? mpi::Waiting::poll : mpi::Waiting::block);
  comm.set_waiting(record.waiting);

  std::optional<DeadlockWatch> watch;
  if (const auto patience = config.exchange.deadlock_after)
    distribution.exchange.watch = &watch.emplace(comm, *patience, deadlock_actions(job, record));
  distribution.exchange.may_hang = !watch;
  run_phases(job, std::move(phases), flags.trace.file, record);
  if (watch) record.deadlock = watch->finish();
  return record;
}

}  // namespace halolab::app
