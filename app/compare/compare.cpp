#include "compare/compare.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/sample.hpp"
#include "halolab/error.hpp"
#include "halolab/exchange/forecast.hpp"
#include "halolab/exchange/traffic.hpp"
#include "halolab/from_input/memory.hpp"
#include "halolab/from_input/memory_guard.hpp"
#include "halolab/input/layout.hpp"
#include "halolab/io/input_data.hpp"
#include "halolab/measure/clock.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

Config config_to_compare(Config config, const CompareRequest& request) {
  // The widest, for the estimate of memory.
  config.decomposition.halo = request.halos.empty()
                                  ? config.decomposition.halo.value_or(1)
                                  : *std::max_element(request.halos.begin(), request.halos.end());
  const bool names_method = config.solver.method != Method::automatic;
  if (!names_method) config.solver.method = Method::jacobi;
  if (!names_method || request.iterations) {
    config.solver.tolerance = config.solver.absolute_tolerance = 0.0;
    config.solver.max_iterations = request.iterations.value_or(usual_compared_iterations);
  }
  config.output = {};  // nothing is written, so nothing needs room
  return config;
}

bool has_uneven_tiles(const Config& config, int ranks) {
  try {
    return !decompose(config, ranks).is_even();
  } catch (const Error&) {
    return false;  // with --tiles, the input's own need not fit this job
  }
}

std::vector<Config> layouts_to_compare(const Config& config, const CompareRequest& request,
                                       int ranks) {
  const bool with_own =
      request.tilings.empty() || (request.own_widths_too && has_uneven_tiles(config, ranks));
  std::vector<Config> configs(with_own ? 1 : 0, config);
  for (const TileCounts& tiles : request.tilings) {
    DecompositionConfig& layout = configs.emplace_back(config).decomposition;
    layout.tiles = tiles;
    layout.x_cells = layout.y_cells = {};
    layout.origin = "--tiles";
  }
  return configs;
}

// Every decomposition is checked, and all of them together must fit, before any is built.
std::vector<TiledProblem> build_tiled_problems(const mpi::Communicator& comm,
                                               const std::vector<Config>& configs) {
  std::vector<TiledProblem> tiled_problems;
  Footprint kept;
  Footprint solving;
  for (const Config& each : configs) {
    const Distribution spread = distribute(comm, each);
    const auto is_same = [&](const TiledProblem& other) {
      return other.distribution.decomposition == spread.decomposition;
    };
    if (std::any_of(tiled_problems.begin(), tiled_problems.end(), is_same)) continue;
    tiled_problems.push_back({each, spread, {}});
    const double field = stored_values(spread.decomposition.tile(comm.rank()), spread.halo);
    kept += Footprint::of_fields(field, 2 + coefficient_fields(each));
    solving =
        larger(solving, run_footprint(each, {spread.decomposition, spread.halo}, comm.rank()));
  }
  require_memory(comm, kept + solving, configs.front());
  for (TiledProblem& tiled : tiled_problems)
    tiled.problem = build_problem(comm, tiled.config, tiled.distribution, datasets());
  return tiled_problems;
}

// Halos that a narrow tile clamps to one width make one row.
std::vector<Choice> choices_on(const TiledProblem& tiled, const CompareRequest& request) {
  const Distribution& own = tiled.distribution;
  std::vector<Choice> choices;
  for (const int halo : request.halos.empty() ? std::vector{own.halo} : request.halos) {
    for (const Packing packing :
         request.packings.empty() ? std::vector{own.exchange.packing} : request.packings) {
      for (const ModeSpec& mode : request.modes) {
        const Choice choice{mode, own.decomposition, std::min(halo, own.halo), packing};
        if (std::count(choices.begin(), choices.end(), choice) == 0) choices.push_back(choice);
      }
    }
  }
  return choices;
}

ComparedRow describe_row(const mpi::Communicator& comm, const Config& config,
                         const Choice& choice) {
  ComparedRow row;
  row.choice = choice;
  const Pattern pattern{choice.decomposition, choice.halo, config.method().corners_at(choice.halo)};
  row.traffic = count_traffic(pattern, mpi::gather_nodes(comm));
  mpi::agree(comm, [&] {
    if (!comm.is_root()) return;
    const Forecast unbuffered = forecast(pattern, choice.mode, 0);
    if (unbuffered.verdict == Verdict::faulty) {
      throw Error(Fault::input,
                  fmt::format("mode {} is faulty: {}", name(choice.mode), unbuffered.fault));
    }
    row.needs_buffering = unbuffered.verdict != Verdict::safe;
  });
  row.needs_buffering = comm.any(row.needs_buffering);
  return row;
}

// A row, and what it takes to time it.
struct Contender {
  const TiledProblem* tiled;
  ComparedRow row;
  std::optional<double> patience;
  std::vector<Sample> samples{};
  Rounds rounds{};
  bool dropped_out = false;

  bool completes() const { return row.deadlock.empty(); }
};

// A deadlock is real however soon it is found, so one that is expected need not be waited for.
std::optional<double> patience_for(const ComparedRow& row, const Config& config,
                                   const std::vector<Contender>& earlier) {
  constexpr double briefly = 0.05;
  const bool expected = std::any_of(earlier.begin(), earlier.end(), [&](const Contender& other) {
    return !other.completes() && other.row.choice.mode == row.choice.mode;
  });
  const std::optional<double> usual = config.exchange.deadlock_after;
  return usual && expected ? std::min(*usual, briefly) : usual;
}

Contender try_polling(mpi::Communicator& comm, const TiledProblem& tiled, const Choice& choice,
                      const std::vector<Contender>& earlier) {
  Contender entry{&tiled, describe_row(comm, tiled.config, choice),
                  tiled.config.exchange.deadlock_after};
  const Stopwatch trial;
  entry.row.deadlock =
      take_sample(comm, tiled, {choice, patience_for(entry.row, tiled.config, earlier)}).deadlock;
  // The watchdog cannot tell slow from stuck, but no call should outlast the whole trial.
  if (entry.patience) *entry.patience += trial.seconds();
  return entry;
}

Sample sample_row(mpi::Communicator& comm, Contender& entry, const CompareListener& listener,
                  Trace* trace = nullptr, const std::string& title = {}) {
  const auto suspected = [&](const Wait& wait) { listener.suspected(entry.row, wait); };
  Sample sample =
      take_sample(comm, *entry.tiled, {entry.row.choice, entry.patience, suspected, trace, title});
  entry.row.deadlock = sample.deadlock;
  return sample;
}

// Only a safe row puts others out of the race, since only a safe row can win it.
void drop_hopeless(std::vector<Contender>& contenders) {
  std::vector<Rounds> safe;
  for (const Contender& entry : contenders) {
    if (entry.completes() && is_safe(entry.row.choice.mode)) safe.push_back(entry.rounds);
  }
  if (safe.empty()) return;
  const Rounds& leader = safe[fastest_of(safe)];
  for (Contender& entry : contenders) {
    entry.dropped_out |= hopeless(paired_ratio(entry.rounds, leader));
  }
}

// Every round gives each row one solve, forwards and backwards in turn, so that a machine whose
// speed drifts treats them alike. Round 0 warms up.
void race(mpi::Communicator& comm, std::vector<Contender>& contenders, int repeats,
          const CompareListener& listener) {
  for (int round = 0; round <= repeats; ++round) {
    for (std::size_t n = 0; n < contenders.size(); ++n) {
      Contender& entry = contenders[round % 2 == 0 ? n : contenders.size() - 1 - n];
      if (!entry.completes() || entry.dropped_out) continue;
      const Sample sample = sample_row(comm, entry, listener);
      if (round == 0) continue;
      entry.samples.push_back(sample);
      entry.rounds.push_back(sample.solve.slowest);
    }
    drop_hopeless(contenders);
  }
}

void trace_rows(mpi::Communicator& comm, std::vector<Contender>& contenders,
                const CompareRequest& request, const CompareListener& listener) {
  Trace trace(comm, contenders.size());
  for (Contender& entry : contenders) {
    const Choice& choice = entry.row.choice;
    std::string title = section_title(choice.mode, choice.decomposition);
    if (request.halos.size() > 1) title += " halo " + std::to_string(choice.halo);
    if (request.packings.size() > 1) title += " " + std::string(name(choice.packing));
    if (entry.completes()) sample_row(comm, entry, listener, &trace, title);
  }
  trace.write(request.trace, contenders.front().tiled->distribution.exchange.latency.seconds);
}

}  // namespace

Comparison compare(mpi::Communicator& comm, const Config& input, const CompareRequest& request,
                   const CompareListener& listener) {
  const Config config = config_to_compare(input, request);
  comm.set_waiting(mpi::Waiting::poll);
  const std::vector<TiledProblem> tiled_problems =
      build_tiled_problems(comm, layouts_to_compare(config, request, comm.size()));
  std::vector<Contender> contenders;
  for (const TiledProblem& tiled : tiled_problems) {
    for (const Choice& choice : choices_on(tiled, request)) {
      listener.tried(contenders.emplace_back(try_polling(comm, tiled, choice, contenders)).row);
    }
  }

  const auto usual = request.cores_shared ? mpi::Waiting::poll : mpi::Waiting::block;
  Comparison result{
      config.solver.method, config.exchange.wait.value_or(usual), {}, mpi::gather_hosts(comm)};
  comm.set_waiting(result.waiting);
  race(comm, contenders, request.repeats, listener);
  try {
    if (!request.trace.empty()) trace_rows(comm, contenders, request, listener);
  } catch (const SharedError& error) {
    result.trace_failure = error.what();
  }
  for (Contender& entry : contenders) {
    if (entry.completes()) entry.row.measured = measurement_of(entry.samples);
    result.rows.push_back(std::move(entry.row));
  }
  relate_rows(result.rows);
  return result;
}

}  // namespace halolab
