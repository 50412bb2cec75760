#include "halolab/study/compare.hpp"

#include <algorithm>

#include "halolab/exchange/simulator.hpp"
#include "halolab/exchange/traffic.hpp"
#include "halolab/input/layout.hpp"
#include "halolab/measure/clock.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/study/compare_sample.hpp"
#include "halolab/study/memory.hpp"
#include "halolab/study/memory_guard.hpp"

namespace halolab {
namespace {

Config config_to_compare(Config config, const CompareRequest& request) {
  config.decomposition.halo = config.decomposition.halo.value_or(1);
  const bool names_method = config.solver.method != Method::automatic;
  if (!names_method) config.solver.method = Method::jacobi;
  if (!names_method || request.iterations) {
    config.solver.tolerance = config.solver.absolute_tolerance = 0.0;
    config.solver.max_iterations = request.iterations.value_or(usual_compared_iterations);
  }
  config.output = {};  // nothing is written, so nothing needs room
  return config;
}

// Every decomposition is checked, and all of them together must fit, before any is built.
std::vector<Arena> build_arenas(const mpi::Communicator& comm, const Config& config,
                                const std::vector<TileCounts>& tilings) {
  std::vector<Config> configs(std::max<std::size_t>(tilings.size(), 1), config);
  for (std::size_t n = 0; n < tilings.size(); ++n) {
    DecompositionConfig& layout = configs[n].decomposition;
    layout.tiles = tilings[n];
    layout.x_cells = layout.y_cells = {};
    layout.origin = "--tiles";
  }
  std::vector<Arena> arenas;
  Footprint kept;
  Footprint solving;
  for (const Config& each : configs) {
    const Distribution spread = distribute(comm, each);
    const auto is_same = [&](const Arena& other) {
      return other.distribution.decomposition == spread.decomposition;
    };
    if (std::any_of(arenas.begin(), arenas.end(), is_same)) continue;
    arenas.push_back({each, spread, {}});
    const double field = stored_values(spread.decomposition.tile(comm.rank()), spread.halo);
    kept += Footprint::of_fields((config.varying_k() ? 3 : 2) * field);
    solving =
        larger(solving, run_footprint(each, {spread.decomposition, spread.halo}, comm.rank()));
  }
  require_memory(comm, kept + solving, config);
  for (Arena& arena : arenas) arena.problem = build_problem(comm, arena.config, arena.distribution);
  return arenas;
}

ComparedRow describe_row(const mpi::Communicator& comm, const Arena& arena, Mode mode) {
  ComparedRow row;
  row.mode = mode;
  row.decomposition = arena.distribution.decomposition;
  row.halo = arena.distribution.halo;
  const Pattern pattern{row.decomposition, row.halo,
                        corners_needed(arena.config.solver, arena.config.varying_k(), row.halo)};
  row.largest_message = count_traffic(pattern).largest_message;
  mpi::agree(comm, [&] {
    row.needs_buffering = comm.is_root() && Simulator(pattern, mode).play_unbuffered().deadlocks();
  });
  row.needs_buffering = comm.any(row.needs_buffering);
  return row;
}

// A row, and what it takes to time it.
struct Contender {
  const Arena* arena;
  ComparedRow row;
  std::optional<double> patience;
  std::vector<Sample> samples;
};

Contender try_polling(mpi::Communicator& comm, const Arena& arena, Mode mode) {
  Contender entry{
      &arena, describe_row(comm, arena, mode), arena.config.exchange.deadlock_after, {}};
  const Stopwatch trial;
  entry.row.deadlock = take_sample(comm, arena, {mode, entry.patience, {}}).deadlock;
  // The watchdog cannot tell slow from stuck, but no call should outlast the whole trial.
  if (entry.patience) *entry.patience += trial.seconds();
  return entry;
}

// The rows take turns, so that a machine whose speed drifts treats them alike. Turn 0 warms up.
void time_contenders(mpi::Communicator& comm, std::vector<Contender>& contenders,
                     const CompareRequest& request, const CompareListener& listener) {
  Trace trace(comm, contenders.size());
  for (int turn = 0; turn <= request.repeats; ++turn) {
    const bool traces = turn == request.repeats && !request.trace.empty();
    for (Contender& entry : contenders) {
      if (!entry.row.deadlock.empty()) continue;
      const auto suspected = [&](const Wait& wait) { listener.suspected(entry.row, wait); };
      const Sample sample =
          take_sample(comm, *entry.arena,
                      {entry.row.mode, entry.patience, suspected, traces ? &trace : nullptr});
      entry.row.deadlock = sample.deadlock;
      if (turn > 0) entry.samples.push_back(sample);
    }
  }
  if (!request.trace.empty()) trace.write(request.trace);
}

}  // namespace

Comparison compare(mpi::Communicator& comm, const Config& input, const CompareRequest& request,
                   const CompareListener& listener) {
  const Config config = config_to_compare(input, request);
  comm.set_waiting(mpi::Waiting::poll);
  const std::vector<Arena> arenas = build_arenas(comm, config, request.tilings);
  std::vector<Contender> contenders;
  for (const Arena& arena : arenas) {
    for (const Mode mode : request.modes) {
      listener.tried(contenders.emplace_back(try_polling(comm, arena, mode)).row);
    }
  }

  const auto usual = request.cores_shared ? mpi::Waiting::poll : mpi::Waiting::block;
  Comparison result{config.solver.method, config.exchange.wait.value_or(usual), {}};
  comm.set_waiting(result.waiting);
  time_contenders(comm, contenders, request, listener);
  for (Contender& entry : contenders) {
    if (entry.row.deadlock.empty()) entry.row.measured = measurement_of(entry.samples);
    result.rows.push_back(std::move(entry.row));
  }
  relate_rows(result.rows);
  return result;
}

}  // namespace halolab
