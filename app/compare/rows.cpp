// The rows that a request comes to, and how each differs from the input.
#include <fmt/core.h>

#include <algorithm>

#include "compare/compare.hpp"
#include "halolab/error.hpp"
#include "halolab/exchange/forecast.hpp"
#include "halolab/from_input/memory.hpp"

namespace halolab::app {
namespace {

// With --tiles, the input's own need not fit this job.
std::optional<Decomposition> own_tiles(const Workload& workload, int ranks, const Nodes& nodes) {
  try {
    return workload.decompose(workload.config().decomposition, ranks, nodes);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Each has the widest halo, for the estimate of memory.
std::vector<DecompositionConfig> layouts_to_compare(const Workload& workload,
                                                    const CompareRequest& request, int ranks) {
  DecompositionConfig layout = workload.config().decomposition;
  layout.halo = *std::max_element(request.halos.begin(), request.halos.end());
  const bool with_own =
      request.tilings.empty() || (request.own_tiles_too && own_tiles(workload, ranks, {}));
  std::vector<DecompositionConfig> layouts(with_own ? 1 : 0, layout);
  layout.x_cells = layout.y_cells = {};
  layout.origin = "--tiles";
  for (const TileCounts& tiles : request.tilings) layouts.emplace_back(layout).tiles = tiles;
  return layouts;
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

ComparedRow describe_row(const Job& job, const Workload& workload, const Choice& choice,
                         const Nodes& nodes) {
  const Distribution distribution = choice.applied_to({});
  const Pattern pattern = workload.pattern(distribution);
  ComparedRow row{choice, count_traffic(pattern, nodes)};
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

}  // namespace

Choice Choice::of(const Workload& workload, const Distribution& distribution) {
  const auto& [tiles, width, options] = distribution;
  const Pattern pattern = workload.pattern(distribution);
  return {options.mode, tiles, width, options.packing, pattern.corners, pattern.halo};
}

Distribution Choice::applied_to(ExchangeOptions options) const {
  options.mode = mode;
  options.packing = packing;
  options.corners = corners;
  return {decomposition, halo, options};
}

std::vector<TiledInput> read_tiled_inputs(const mpi::Communicator& comm, const Workload& timed,
                                          const CompareRequest& request) {
  std::vector<TiledInput> inputs;
  Footprint kept;
  Footprint running;
  for (const DecompositionConfig& layout : layouts_to_compare(timed, request, comm.size())) {
    const Distribution widest = timed.distribute(comm, layout);
    const Decomposition& tiles = widest.decomposition;
    const auto is_same = [&](const TiledInput& other) {
      return other.widest.decomposition == tiles;
    };
    if (std::any_of(inputs.begin(), inputs.end(), is_same)) continue;
    inputs.push_back({widest});
    kept += timed.memory_for_trials(tiles.tile(comm.rank()), widest.halo);
    running = larger(running, timed.memory_with_copies({tiles, widest.halo}, comm.rank()));
  }
  require_memory(comm, kept + running, timed.config());
  for (TiledInput& input : inputs) input.make_trial = timed.read_for_trials(comm, input.widest);
  return inputs;
}

void add_rows(const Job& job, const Workload& timed, const CompareRequest& request,
              const Decomposition& tiles, Comparison& comparison) {
  for (const Choice& choice : choices_on(tiles, timed, request))
    comparison.rows.push_back(describe_row(job, timed, choice, comparison.hosts.nodes));
}

// A setting that the verdict does not name stays as it is, whatever was timed.
void count_changes(const Workload& own, const Workload& timed, Comparison& comparison) {
  const std::optional<int> own_halo = own.config().decomposition.halo;
  const ExchangeOptions& options = own.config().exchange.options;
  std::vector<ComparedRow>& rows = comparison.rows;
  const Choice& first = rows.front().choice;
  const auto has_other_halo = [&](const ComparedRow& row) { return row.choice.halo != first.halo; };
  comparison.names_halo = own_halo || std::any_of(rows.begin(), rows.end(), has_other_halo);
  const int ranks = first.decomposition.ranks();
  const auto tiles = own_tiles(own, ranks, comparison.hosts.nodes);
  // A direct solve picks slabs, which the tiles of its stand-in must not replace.
  const auto of_stand_in = own_tiles(timed, ranks, comparison.hosts.nodes);
  const auto has_other_tiles = [&](const ComparedRow& row) {
    return row.choice.decomposition != of_stand_in;
  };
  comparison.names_tiles =
      tiles == of_stand_in || std::any_of(rows.begin(), rows.end(), has_other_tiles);
  for (ComparedRow& row : rows) {
    const Choice& choice = row.choice;
    Distribution with_own_corners = choice.applied_to({});
    with_own_corners.exchange.corners = options.corners;
    const std::array changed{
        choice.mode != options.mode, comparison.names_tiles && choice.decomposition != tiles,
        choice.packing != options.packing,
        comparison.names_halo &&
            choice.halo != own.halo(choice.decomposition, choice.mode, own_halo),
        choice.corners != timed.pattern(with_own_corners).corners};
    row.changes = static_cast<int>(std::count(changed.begin(), changed.end(), true));
  }
}

}  // namespace halolab::app
