#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "compare/compare.hpp"
#include "halolab/input/spelling.hpp"
#include "halolab/io/timing_json.hpp"
#include "job/command.hpp"

namespace halolab::app {
namespace {

struct CompareFlags {
  InputFlags input;
  TraceFlags trace;
  std::vector<std::string> modes{"all"};
  std::vector<std::string> tiles;
  std::vector<std::string> packings;
  std::vector<std::string> corners;
  CompareRequest request;  // with the flags that need no reading
};

bool asks_for_all(const std::vector<std::string>& words) {
  return words.size() == 1 && normalised(words.front()) == "all";
}

// The values that a flag names, each once.
template <class Value>
std::vector<Value> choices_in(const std::vector<std::string>& words,
                              const std::vector<Value>& known, std::string_view flag,
                              std::string_view kind) {
  if (asks_for_all(words)) return known;
  std::vector<std::string> spellings;
  for (const Value& value : known) spellings.push_back(normalised(name(value)));
  std::vector<Value> choices;
  for (const std::string& word : words) {
    const auto found = std::find(spellings.begin(), spellings.end(), normalised(word));
    if (found == spellings.end()) {
      throw SharedError(Fault::input, fmt::format("{}: {} is not a {}; {}", flag, in_quotes(word),
                                                  kind, suggestion(word, spellings)));
    }
    const Value& choice = known[found - spellings.begin()];
    if (std::count(choices.begin(), choices.end(), choice) == 0) choices.push_back(choice);
  }
  return choices;
}

template <Named Enum>
std::vector<Enum> every_value() {
  std::vector<Enum> values;
  for (std::size_t n = 0; n < names(Enum{}).size(); ++n) values.push_back(static_cast<Enum>(n));
  return values;
}

std::vector<TileCounts> every_tiling(const Workload& workload, int ranks) {
  std::vector<TileCounts> counts;
  for (const Tiling& tiling : workload.tilings(ranks)) counts.push_back({tiling.px, tiling.py});
  return counts;
}

std::vector<TileCounts> tilings_in(const std::vector<std::string>& words) {
  std::vector<TileCounts> counts;
  for (const std::string& word : words) {
    const auto tiles = parse_tiles(word);
    if (!tiles) {
      throw SharedError(Fault::input,
                        fmt::format("--tiles: {} is not a decomposition; use all, or a list such "
                                    "as 4x1,2x2,rows,columns,auto",
                                    in_quotes(word)));
    }
    counts.push_back(*tiles);
  }
  return counts;
}

// The user's own code has to settle what its input leaves open, so that is tried unasked.
void add_open_choices(const Workload& workload, int ranks, CompareRequest& request) {
  const Config& config = workload.config();
  if (!config.workload) return;
  if (request.tilings.empty() && config.decomposition.leaves_tiles_open()) {
    constexpr std::size_t most_tilings = 2;
    request.tilings = every_tiling(workload, ranks);
    request.tilings.resize(std::min(request.tilings.size(), most_tilings));
  }
  if (request.corners.empty() && config.exchange.options.corners == Corners::automatic &&
      config.workload->stencil == StencilShape::box) {
    request.corners = {Corners::messages, Corners::phases};
  }
}

Exit compare_command(const Job& job, const CompareFlags& flags) {
  mpi::Communicator& comm = job.comm();
  const auto workload = choose_workload(job, job.load(flags.input, flags.trace));
  const Config& config = workload->config();
  CompareRequest request = flags.request;
  request.modes = choices_in(flags.modes, config.exchange.modes, "--modes", "mode");
  request.own_tiles_too = asks_for_all(flags.tiles);
  request.tilings =
      request.own_tiles_too ? every_tiling(*workload, comm.size()) : tilings_in(flags.tiles);
  request.packings = choices_in(flags.packings, every_value<Packing>(), "--packings", "packing");
  request.corners =
      choices_in(flags.corners, every_value<Corners>(), "--corners", "way to fill corners");
  add_open_choices(*workload, comm.size(), request);
  request.trace = flags.trace.file;
  job.check_data(config);
  const mpi::Placement placement = mpi::gather_placement(comm);
  const auto shared_cores = mpi::shared_cores_warning(placement);
  request.cores_shared = comm.any(shared_cores.has_value());

  const Comparison comparison = compare(job, *workload, request);
  if (shared_cores) job.warn(*shared_cores);
  job.print(comparison_text(config, comparison));
  job.print("\n" + verdict_text(*workload, comparison));
  Json report = comparison_report(config, comparison);
  report["placement"] = placement;
  job.report(report);
  if (comparison.trace_failure) throw SharedError(Fault::system, *comparison.trace_failure);
  if (!comparison.bits_agree()) {
    job.warn("the modes disagree about the bits; `halolab check-mpi` tests the MPI library");
    return Exit::wrong_data;
  }
  if (!comparison.diverged()) return Exit::done;
  job.warn("the solve diverged, so its times say little");
  return Exit::unsolved;
}

}  // namespace

Action define_compare(CLI::App& command) {
  const auto flags = std::make_shared<CompareFlags>();
  const auto add_list = [&command](auto&&... option) {
    return add_repeatable(command, option...)->delimiter(',');
  };
  add_input_flags(command, flags->input);
  add_list("--modes", flags->modes, "A,B", "The modes to compare [all]");
  add_list("--tiles", flags->tiles, "all|4x1,2x2",
           "The decompositions [the input's; for a workload, auto is the best two]");
  add_list("--halos", flags->request.halos, "1,4,16",
           "The halo widths [the input's, or else the narrowest]")
      ->transform(whole_number(1, max_halo));
  add_list("--packings", flags->packings, "all|A,B", "The packings [the input's]");
  add_list("--corners", flags->corners, "all|A,B",
           "The ways to fill corners [the input's; for a box stencil, auto is both]");
  command.add_option("--repeats", flags->request.repeats, "The most timed trials of each row")
      ->capture_default_str()
      ->transform(whole_number(1, 10'000));
  command
      .add_option(
          "--iterations", flags->request.iterations,
          fmt::format("Or steps, of each trial [up to {}, or all of a method that the input names]",
                      usual_timed_iterations))
      ->transform(whole_number(1, 1'000'000'000));
  add_trace_flags(command, flags->trace);
  return [flags](Job& job) { return compare_command(job, *flags); };
}

}  // namespace halolab::app
