#include "compare/compare.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/trial_log.hpp"
#include "halolab/measure/clock.hpp"
#include "job/text.hpp"
#include "job/tiles.hpp"

namespace halolab::app {
namespace {

// A row, and what it takes to time it.
struct Contender {
  const TiledInput& input;
  ComparedRow& row;
  std::optional<double> patience;
  std::vector<Sample> samples{};

  bool completes() const { return row.deadlock.empty(); }
  Sample sample(mpi::Communicator& comm, const Trace* trace = nullptr) {
    Sample taken = take_sample(comm, input, row.choice, patience, trace);
    row.deadlock = taken.deadlock;
    return taken;
  }
};

std::vector<Contender> contenders_for(std::vector<ComparedRow>& rows,
                                      const std::vector<TiledInput>& inputs,
                                      std::optional<double> patience) {
  std::vector<Contender> contenders;
  for (ComparedRow& row : rows) {
    const auto input = std::find_if(inputs.begin(), inputs.end(), [&](const TiledInput& each) {
      return each.widest.decomposition == row.choice.decomposition;
    });
    contenders.push_back({*input, row, patience});
  }
  return contenders;
}

// Tries each with polling calls, in which a deadlock can be undone.
void try_polling(mpi::Communicator& comm, std::vector<Contender>& contenders, TrialLog& log) {
  // A deadlock is real however soon it is found, so one that is expected need not be waited for.
  constexpr double briefly = 0.05;
  for (Contender& entry : contenders) {
    const std::optional<double> usual = entry.patience;
    const bool expected =
        std::any_of(contenders.begin(), contenders.end(), [&](const Contender& other) {
          return !other.completes() && other.row.choice.mode == entry.row.choice.mode;
        });
    if (usual && expected) entry.patience = std::min(*usual, briefly);
    log.begin("Looking for deadlocks", entry.row.choice);
    const Stopwatch trial;
    entry.sample(comm);
    // The watchdog cannot tell slow from stuck, but no call should outlast the whole trial.
    if (usual) entry.patience = *usual + trial.seconds();
  }
}

void time_in_rounds(mpi::Communicator& comm, std::vector<Contender>& contenders, int repeats,
                    TrialLog& log) {
  std::vector<Entrant> entrants;
  for (const Contender& entry : contenders) {
    // The verdict turns on the input's own choice.
    entrants.push_back({.may_win = entry.completes() && is_safe(entry.row.choice.mode),
                        .never_sits_out = entry.row.is_own_choice()});
  }
  race(entrants, repeats, [&](std::size_t n, int round) -> std::optional<double> {
    Contender& entry = contenders[n];
    if (!entry.completes()) return std::nullopt;
    log.begin(round == 0 ? "Warming up" : fmt::format("Round {} of {}", round, repeats),
              entry.row.choice);
    Sample sample = entry.sample(comm);
    sample.round = round - 1;
    if (round > 0) entry.samples.push_back(sample);
    return sample.trial.slowest;
  });
}

void trace_rows(mpi::Communicator& comm, std::vector<Contender>& contenders,
                const CompareRequest& request, TrialLog& log) {
  Trace trace(comm, contenders.size());
  for (Contender& entry : contenders) {
    if (!entry.completes()) continue;
    const Choice& choice = entry.row.choice;
    std::string title = section_title(choice.mode, choice.decomposition);
    if (request.halos.size() > 1) title += " halo " + halo_text(choice.widths);
    if (request.packings.size() > 1) title += " " + std::string(name(choice.packing));
    title += phases_text(choice.corners);
    log.begin("Tracing", choice);
    entry.sample(comm, &trace);
    trace.end_section(title);
  }
  trace.write(request.trace, contenders.front().input.widest.exchange.latency.seconds);
}

}  // namespace

Comparison compare(const Job& job, const Workload& workload, CompareRequest request) {
  mpi::Communicator& comm = job.comm();
  const Config& config = workload.config();
  if (request.halos.empty()) request.halos = {config.decomposition.halo.value_or(1)};
  if (request.packings.empty()) request.packings = {config.exchange.options.packing};
  if (request.corners.empty()) request.corners = {config.exchange.options.corners};
  const auto [timed, setting_to_match] = workload.stand_in(request.iterations);
  comm.set_waiting(mpi::Waiting::poll);
  const auto usual = request.cores_shared ? mpi::Waiting::poll : mpi::Waiting::block;
  Comparison result{.label = std::string(timed->label()),
                    .iteration_noun = std::string(timed->iteration_noun()),
                    .setting_to_match = setting_to_match,
                    .imitates_code = config.workload.has_value(),
                    .repeats = request.repeats,
                    .names_corners = request.corners != std::vector{Corners::automatic} ||
                                     config.exchange.options.corners != Corners::automatic,
                    .waiting = config.exchange.wait.value_or(usual),
                    .hosts = mpi::gather_hosts(comm)};
  const std::vector<TiledInput> inputs = read_tiled_inputs(comm, *timed, request);
  for (const TiledInput& input : inputs)
    add_rows(job, *timed, request, input.widest.decomposition, result);
  count_changes(workload, *timed, result);

  auto contenders = contenders_for(result.rows, inputs, config.exchange.deadlock_after);
  TrialLog log(job, contenders.size());
  try_polling(comm, contenders, log);
  comm.set_waiting(result.waiting);
  time_in_rounds(comm, contenders, request.repeats, log);
  if (!request.trace.empty())
    result.trace_failure = failure_of([&] { trace_rows(comm, contenders, request, log); });
  for (const Contender& entry : contenders) {
    if (entry.completes()) entry.row.measured = measurement_of(entry.samples);
  }
  result.relate_rows();
  return result;
}

}  // namespace halolab::app
