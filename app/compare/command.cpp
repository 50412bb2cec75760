#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "compare/compare.hpp"
#include "halolab/input/spelling.hpp"
#include "halolab/io/timing_json.hpp"
#include "halolab/mesh/tiling.hpp"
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

// The values of an enumeration that a flag names, each once.
template <Named Enum>
std::vector<Enum> choices_in(const std::vector<std::string>& words, std::string_view flag,
                             std::string_view kind) {
  const auto known = names(Enum{});
  const std::vector<std::string> all(known.begin(), known.end());
  std::vector<Enum> choices;
  for (const std::string& word : asks_for_all(words) ? all : words) {
    const auto choice = from_name<Enum>(normalised(word));
    if (!choice) {
      throw SharedError(Fault::input, fmt::format("{}: {} is not a {}; {}", flag, in_quotes(word),
                                                  kind, suggestion(word, all)));
    }
    if (std::count(choices.begin(), choices.end(), *choice) == 0) choices.push_back(*choice);
  }
  return choices;
}

std::vector<TileCounts> tilings_asked_for(const std::vector<std::string>& words,
                                          const Config& config, int ranks) {
  std::vector<TileCounts> counts;
  if (asks_for_all(words)) {
    for (const Tiling& tiling :
         tilings(config.grid.x.cells, config.grid.y.cells, ranks, periodic_x(config.boundaries),
                 periodic_y(config.boundaries))) {
      counts.push_back({tiling.px, tiling.py});
    }
    return counts;
  }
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

Exit compare_command(const Job& job, const CompareFlags& flags) {
  mpi::Communicator& comm = job.comm();
  const auto workload = choose_workload(job, job.load(flags.input, flags.trace));
  const Config& config = workload->config();
  const std::vector<Mode> modes = choices_in<Mode>(flags.modes, "--modes", "mode");
  CompareRequest request = flags.request;
  request.modes = {modes.begin(), modes.end()};
  request.tilings = tilings_asked_for(flags.tiles, config, comm.size());
  request.own_widths_too = asks_for_all(flags.tiles);
  request.packings = choices_in<Packing>(flags.packings, "--packings", "packing");
  request.corners = choices_in<Corners>(flags.corners, "--corners", "way to fill corners");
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
    job.warn(
        "the modes disagree about the field's bits; `halolab check-mpi` tests the MPI library");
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
  add_list("--tiles", flags->tiles, "all|4x1,2x2", "The decompositions to compare [the input's]");
  add_list("--halos", flags->request.halos, "1,4,16", "The halo widths [the input's, or else 1]")
      ->transform(whole_number(1, max_halo));
  add_list("--packings", flags->packings, "all|A,B", "The packings [the input's]");
  add_list("--corners", flags->corners, "all|A,B", "The ways to fill corners [the input's]");
  command.add_option("--repeats", flags->request.repeats, "The most timed solves of each row")
      ->capture_default_str()
      ->transform(whole_number(1, 10'000));
  command
      .add_option("--iterations", flags->request.iterations,
                  fmt::format("Of each solve [{}, or to the end if the input names a method]",
                              usual_timed_iterations))
      ->transform(whole_number(1, 1'000'000'000));
  add_trace_flags(command, flags->trace);
  return [flags](Job& job) { return compare_command(job, *flags); };
}

}  // namespace halolab::app
