#include "halolab/study/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "command.hpp"
#include "compare_output.hpp"
#include "deadlock_report.hpp"
#include "halolab/input/layout.hpp"
#include "halolab/input/spelling.hpp"
#include "halolab/mesh/tiling.hpp"
#include "halolab/study/timing_json.hpp"
#include "text.hpp"

namespace halolab::app {
namespace {

struct CompareFlags {
  InputFlags input;
  TraceFlags trace;
  std::vector<std::string> modes;
  std::vector<std::string> tiles;
  int repeats = CompareRequest{}.repeats;
  std::optional<std::int64_t> iterations;
};

bool asks_for_all(const std::vector<std::string>& words) {
  return words.size() == 1 && normalised(words.front()) == "all";
}

std::vector<Mode> modes_asked_for(const std::vector<std::string>& words) {
  if (words.empty() || asks_for_all(words)) return {all_modes.begin(), all_modes.end()};
  std::vector<Mode> modes;
  for (const std::string& word : words) {
    const auto mode = from_name<Mode>(normalised(word));
    if (!mode) {
      const auto known = names(Mode{});
      throw SharedError(Fault::input, fmt::format("--modes: {} is not a mode; {}", in_quotes(word),
                                                  suggestion(word, {known.begin(), known.end()})));
    }
    if (std::find(modes.begin(), modes.end(), *mode) == modes.end()) modes.push_back(*mode);
  }
  return modes;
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

CompareListener progress_listener(const Job& job) {
  CompareListener listener;
  listener.tried = [&job](const ComparedRow& row) {
    job.note(fmt::format("Tried {} on {}: {}", name(row.mode), tiles_text(row.decomposition),
                         row.deadlock.empty() ? "completes" : "deadlock"));
  };
  listener.suspected = [](const ComparedRow& row, const Wait& wait) {
    end_on_suspicion(wait, row.decomposition, row.mode);
  };
  return listener;
}

Exit compare_command(const Job& job, const CompareFlags& flags) {
  mpi::Communicator& comm = job.comm();
  const Config config = job.load(flags.input, flags.trace);
  CompareRequest request{modes_asked_for(flags.modes),
                         tilings_asked_for(flags.tiles, config, comm.size()),
                         flags.repeats,
                         flags.iterations,
                         false,
                         flags.trace.file};
  job.check_data(config);
  const mpi::Placement placement = mpi::gather_placement(comm);
  const auto shared_cores = mpi::shared_cores_warning(placement);
  request.cores_shared = comm.any(shared_cores.has_value());

  const Comparison comparison = compare(comm, config, request, progress_listener(job));
  if (shared_cores) job.warn(*shared_cores);
  job.print(comparison_text(config, comparison, flags.repeats));
  Json report = comparison_report(config, comparison, flags.repeats);
  report["placement"] = placement;
  job.report(report);
  if (comparison.bits_agree()) return Exit::done;
  job.warn("the modes disagree about the field's bits; `halolab check-mpi` tests the MPI library");
  return Exit::wrong_data;
}

}  // namespace

Action define_compare(CLI::App& command) {
  const auto flags = std::make_shared<CompareFlags>();
  add_input_flags(command, flags->input);
  command.add_option("--modes", flags->modes, "The modes to compare [all]")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--tiles", flags->tiles, "The decompositions to compare [the input's]")
      ->type_name("all|4x1,2x2")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--repeats", flags->repeats, "Timed solves of each row")
      ->capture_default_str()
      ->transform(whole_number(1, 10'000));
  command
      .add_option("--iterations", flags->iterations,
                  fmt::format("Of each solve [{}, or to the end if the input names a method]",
                              usual_compared_iterations))
      ->transform(whole_number(1, 1'000'000'000));
  add_trace_flags(command, flags->trace);
  return [flags](Job& job) { return compare_command(job, *flags); };
}

}  // namespace halolab::app
