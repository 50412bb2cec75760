#include "compare/compare.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "halolab/error.hpp"
#include "halolab/exchange/forecast.hpp"
#include "halolab/from_input/memory.hpp"
#include "halolab/measure/clock.hpp"
#include "job/text.hpp"

namespace halolab::app {
namespace {

bool has_uneven_tiles(const Config& config, int ranks) {
  try {
    return !decompose(config, ranks).is_even();
  } catch (const Error&) {
    return false;  // with --tiles, the input's own need not fit this job
  }
}

// Each has the widest halo, for the estimate of memory.
std::vector<DecompositionConfig> layouts_to_compare(const Config& config,
                                                    const CompareRequest& request, int ranks) {
  DecompositionConfig layout = config.decomposition;
  layout.halo = *std::max_element(request.halos.begin(), request.halos.end());
  const bool with_own =
      request.tilings.empty() || (request.own_widths_too && has_uneven_tiles(config, ranks));
  std::vector<DecompositionConfig> layouts(with_own ? 1 : 0, layout);
  layout.x_cells = layout.y_cells = {};
  layout.origin = "--tiles";
  for (const TileCounts& tiles : request.tilings) layouts.emplace_back(layout).tiles = tiles;
  return layouts;
}

// Every decomposition is checked, and all of them together must fit, before any is read.
std::vector<TiledInput> read_on_each(const mpi::Communicator& comm, const Workload& workload,
                                     const std::vector<DecompositionConfig>& layouts) {
  std::vector<TiledInput> inputs;
  Footprint kept;
  Footprint running;
  for (const DecompositionConfig& layout : layouts) {
    const Distribution widest = workload.distribute(comm, layout);
    const Decomposition& tiles = widest.decomposition;
    const auto is_same = [&](const TiledInput& other) {
      return other.widest.decomposition == tiles;
    };
    if (std::any_of(inputs.begin(), inputs.end(), is_same)) continue;
    inputs.push_back({widest});
    kept += workload.memory_for_trials(tiles.tile(comm.rank()), widest.halo);
    running = larger(running, workload.memory({tiles, widest.halo}, comm.rank()));
  }
  require_memory(comm, kept + running, workload.config());
  for (TiledInput& input : inputs) input.make_trial = workload.read_for_trials(comm, input.widest);
  return inputs;
}

// Halos that the workload or a narrow tile turns into one width make one row, and so do `auto`
// corners and those that they come to.
std::vector<Choice> choices_on(const Decomposition& tiles, const Workload& workload,
                               const CompareRequest& request) {
  std::vector<Choice> choices;
  for (const int halo : request.halos) {
    for (const Packing packing : request.packings) {
      for (const Corners corners : request.corners) {
        for (const ModeSpec& mode : request.modes) {
          const Choice choice = Choice::of(
              workload, {tiles, workload.halo(tiles, mode, halo), {mode, packing, corners}});
          if (std::count(choices.begin(), choices.end(), choice) == 0) choices.push_back(choice);
        }
      }
    }
  }
  return choices;
}

ComparedRow describe_row(const Job& job, const Workload& workload, const Choice& choice) {
  const Distribution distribution = choice.applied_to({});
  const Pattern pattern = workload.pattern(distribution);
  ComparedRow row{choice, count_traffic(pattern, mpi::gather_nodes(job.comm()))};
  job.on_root([&] {
    const Forecast unbuffered = forecast(pattern, choice.mode, 0);
    if (unbuffered.verdict == Verdict::faulty) {
      throw Error(Fault::input,
                  fmt::format("mode {} is faulty: {}", name(choice.mode), unbuffered.fault));
    }
    row.needs_buffering = unbuffered.verdict != Verdict::safe;
  });
  row.needs_buffering = job.comm().any(row.needs_buffering);
  return row;
}

// A row, and what it takes to time it.
struct Contender {
  const TiledInput* input;
  ComparedRow row;
  std::optional<double> patience;
  std::vector<Sample> samples{};
  bool dropped_out = false;

  bool completes() const { return row.deadlock.empty(); }
  Sample sample(mpi::Communicator& comm, const Trace* trace = nullptr) {
    Sample taken = take_sample(comm, *input, row.choice, patience, trace);
    row.deadlock = taken.deadlock;
    return taken;
  }
};

// Tries the newest contender with polling calls, in which a deadlock can be undone. Returns the
// seconds that this took.
double try_polling(mpi::Communicator& comm, std::vector<Contender>& contenders) {
  Contender& entry = contenders.back();
  const std::optional<double> usual = entry.patience;
  // A deadlock is real however soon it is found, so one that is expected need not be waited for.
  constexpr double briefly = 0.05;
  const bool expected =
      std::any_of(contenders.begin(), contenders.end(), [&](const Contender& other) {
        return !other.completes() && other.row.choice.mode == entry.row.choice.mode;
      });
  if (usual && expected) entry.patience = std::min(*usual, briefly);
  const Stopwatch trial;
  entry.sample(comm);
  // The watchdog cannot tell slow from stuck, but no call should outlast the whole trial.
  if (usual) entry.patience = *usual + trial.seconds();
  return trial.seconds();
}

std::vector<Contender> try_rows(const Job& job, const Workload& workload,
                                const std::vector<TiledInput>& inputs,
                                const CompareRequest& request) {
  constexpr double long_trial = 3.0;
  bool advised = request.iterations.has_value();
  std::vector<Contender> contenders;
  for (const TiledInput& input : inputs) {
    for (const Choice& choice : choices_on(input.widest.decomposition, workload, request)) {
      contenders.push_back(
          {&input, describe_row(job, workload, choice), workload.config().exchange.deadlock_after});
      const double seconds = try_polling(job.comm(), contenders);
      const bool completes = contenders.back().completes();
      job.note(
          fmt::format("Tried {}: {}", choice_text(choice), completes ? "completes" : "deadlock"));
      if (seconds < long_trial || !completes || std::exchange(advised, true)) continue;
      job.note(fmt::format(
          "That took {:.0f} s, and each row solves many times. --iterations shortens a solve.",
          seconds));
    }
  }
  return contenders;
}

// Only a safe row puts others out of the race, since only a safe row can win it.
void drop_hopeless(std::vector<Contender>& contenders) {
  std::vector<Rounds> safe;
  for (const Contender& entry : contenders) {
    if (entry.completes() && is_safe(entry.row.choice.mode))
      safe.push_back(rounds_of(entry.samples));
  }
  if (safe.empty()) return;
  const Rounds& leader = safe[fastest_of(safe)];
  for (Contender& entry : contenders) {
    entry.dropped_out |= hopeless(paired_ratio(rounds_of(entry.samples), leader));
  }
}

// Every round gives each row one trial, forwards and backwards in turn, so that a machine whose
// speed drifts treats them alike. Round 0 warms up.
void race(mpi::Communicator& comm, std::vector<Contender>& contenders, int repeats) {
  for (int round = 0; round <= repeats; ++round) {
    for (std::size_t n = 0; n < contenders.size(); ++n) {
      Contender& entry = contenders[round % 2 == 0 ? n : contenders.size() - 1 - n];
      if (!entry.completes() || entry.dropped_out) continue;
      const Sample sample = entry.sample(comm);
      if (round > 0) entry.samples.push_back(sample);
    }
    drop_hopeless(contenders);
  }
}

void trace_rows(mpi::Communicator& comm, std::vector<Contender>& contenders,
                const CompareRequest& request) {
  Trace trace(comm, contenders.size());
  for (Contender& entry : contenders) {
    if (!entry.completes()) continue;
    const Choice& choice = entry.row.choice;
    std::string title = section_title(choice.mode, choice.decomposition);
    if (request.halos.size() > 1) title += " halo " + std::to_string(choice.halo);
    if (request.packings.size() > 1) title += " " + std::string(name(choice.packing));
    title += phases_text(choice.corners);
    entry.sample(comm, &trace);
    trace.end_section(title);
  }
  trace.write(request.trace, contenders.front().input->widest.exchange.latency.seconds);
}

}  // namespace

Choice Choice::of(const Workload& workload, const Distribution& distribution) {
  const auto& [tiles, width, options] = distribution;
  return {options.mode, tiles, width, options.packing, workload.pattern(distribution).corners};
}

Distribution Choice::applied_to(ExchangeOptions options) const {
  options.mode = mode;
  options.packing = packing;
  options.corners = corners;
  return {decomposition, halo, options};
}

Comparison compare(const Job& job, const Workload& workload, CompareRequest request) {
  mpi::Communicator& comm = job.comm();
  const Config& config = workload.config();
  if (request.halos.empty()) request.halos = {config.decomposition.halo.value_or(1)};
  if (request.packings.empty()) request.packings = {config.exchange.options.packing};
  if (request.corners.empty()) request.corners = {config.exchange.options.corners};
  const auto [timed, setting_to_match] = workload.stand_in(request.iterations);
  comm.set_waiting(mpi::Waiting::poll);
  const std::vector<TiledInput> inputs =
      read_on_each(comm, *timed, layouts_to_compare(config, request, comm.size()));
  std::vector<Contender> contenders = try_rows(job, *timed, inputs, request);

  const auto usual = request.cores_shared ? mpi::Waiting::poll : mpi::Waiting::block;
  Comparison result{.label = std::string(timed->label()),
                    .setting_to_match = setting_to_match,
                    .repeats = request.repeats,
                    .names_corners = request.corners != std::vector{Corners::automatic},
                    .waiting = config.exchange.wait.value_or(usual),
                    .hosts = mpi::gather_hosts(comm)};
  comm.set_waiting(result.waiting);
  race(comm, contenders, request.repeats);
  if (!request.trace.empty())
    result.trace_failure = failure_of([&] { trace_rows(comm, contenders, request); });
  for (Contender& entry : contenders) {
    if (entry.completes()) entry.row.measured = measurement_of(entry.samples);
    result.rows.push_back(std::move(entry.row));
  }
  result.relate_rows();
  return result;
}

}  // namespace halolab::app
