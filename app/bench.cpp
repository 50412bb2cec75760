#include "halolab/study/bench/bench.hpp"

#include <fmt/core.h>

#include <memory>
#include <optional>

#include "bench_text.hpp"
#include "command.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/placement.hpp"
#include "halolab/study/bench/baseline.hpp"
#include "halolab/study/timing_json.hpp"
#include "text.hpp"

namespace halolab::app {
namespace {

struct BenchFlags {
  std::string benchmark;
  std::optional<std::string> baseline;
  bench::Options options;
};

std::optional<bench::Baseline> baseline_on_root(const Job& job, const BenchFlags& flags,
                                                bench::Benchmark benchmark) {
  std::optional<bench::Baseline> baseline;
  if (!flags.baseline) return baseline;
  mpi::agree(job.comm(), [&] {
    if (job.is_root()) baseline.emplace(*flags.baseline, benchmark);
  });
  job.protect(*flags.baseline);
  return baseline;
}

void run_benchmark(const Job& job, const BenchFlags& flags) {
  const mpi::Communicator& comm = job.comm();
  const auto benchmark = from_name<bench::Benchmark>(flags.benchmark).value();
  if (flags.options.cells && benchmark != bench::Benchmark::memory) {
    throw SharedError(Fault::input, "--cells is only for `bench memory`");
  }
  const auto baseline = baseline_on_root(job, flags, benchmark);
  const mpi::Placement placement = mpi::gather_placement(comm);
  if (const auto warning = mpi::shared_cores_warning(placement)) job.warn(*warning);
  job.note(fmt::format("Timing {} on {}", flags.benchmark, counted(comm.size(), "rank")));

  bench::Findings findings = bench::run(benchmark, comm, flags.options);
  if (baseline) baseline->compare(findings);
  job.print(bench_text(findings));

  Json report{{"benchmark", flags.benchmark},
              {"ranks", comm.size()},
              {"wait", name(comm.waiting())},
              {"quick", flags.options.quick}};
  report.update(bench::report_of(findings));
  report["placement"] = placement;
  job.report(report);
}

}  // namespace

Action define_bench(CLI::App& command) {
  const auto flags = std::make_shared<BenchFlags>();
  const auto choices = names(bench::Benchmark{});
  command.add_option("BENCHMARK", flags->benchmark, "What to time")
      ->required()
      ->transform(CLI::IsMember(std::vector<std::string>(choices.begin(), choices.end()),
                                CLI::ignore_case));
  command.add_option("--baseline", flags->baseline, "Show ratios to this earlier --json report")
      ->type_name("REPORT");
  command.add_option("--repeats", flags->options.samples, "Samples of each time")
      ->transform(whole_number(1, 1000))
      ->capture_default_str();
  command.add_option("--cells", flags->options.cells, "For memory: cells along a side of the grid")
      ->transform(whole_number(8, 1'000'000));
  command.add_flag("--quick", flags->options.quick, "Small sizes: a check, not a measurement");

  return [flags](Job& job) {
    try {
      run_benchmark(job, *flags);
      return Exit::done;
    } catch (const bench::WrongData& error) {
      if (job.is_root()) print_error(error.what());
      return Exit::wrong_data;
    }
  };
}

}  // namespace halolab::app
