#include <fmt/core.h>

#include <cfloat>
#include <memory>
#include <optional>

#include "bench/acceptance.hpp"
#include "halolab/io/timing_json.hpp"
#include "halolab/mpi/placement.hpp"
#include "job/command.hpp"
#include "job/text.hpp"

namespace halolab::app {
namespace {

struct BenchFlags {
  std::string benchmark;
  std::optional<std::string> baseline;
  std::optional<double> max_ratio;
  bool all_tables = false;
  bench::Options options;
};

std::optional<bench::Baseline> baseline_on_root(const Job& job, const BenchFlags& flags,
                                                bench::Benchmark benchmark) {
  std::optional<bench::Baseline> baseline;
  if (!flags.baseline) return baseline;
  job.on_root([&] { baseline.emplace(*flags.baseline, benchmark); });
  job.protect(*flags.baseline);
  if (!baseline) return baseline;
  if (const auto warning = baseline->mismatch(job.comm().size(), flags.options.quick))
    job.warn(*warning);
  return baseline;
}

// Collective. The baseline is on rank 0, and so is the result.
bench::Acceptance judge_machine(const Job& job, const BenchFlags& flags, bench::Benchmark benchmark,
                                const std::optional<bench::Baseline>& baseline,
                                const bench::Findings& findings) {
  const auto judge = [&](const bench::Findings& run) {
    return baseline && flags.max_ratio
               ? bench::judge(bench::times_of(run), baseline->times(), *flags.max_ratio)
               : bench::Acceptance{};
  };
  bench::Acceptance acceptance = judge(findings);
  if (!job.comm().any(acceptance.compared > 0)) {
    throw SharedError(Fault::input,
                      "--max-ratio has nothing to judge: the baseline has none of this run's rows");
  }
  const int unjudged = acceptance.compared - acceptance.judged;
  const std::string too_few = fmt::format(
      "--max-ratio cannot judge {} of {}: it needs {} samples here and in the "
      "baseline. Make both with --repeats 9",
      unjudged, counted(acceptance.compared, "row"), fewest_trusted_samples);
  if (!job.comm().any(acceptance.judged > 0)) throw SharedError(Fault::input, too_few);
  if (unjudged > 0) job.warn(too_few);
  if (job.comm().any(!acceptance.too_slow.empty())) {
    job.note(fmt::format("Timing again, to be sure of {}",
                         counted(std::ssize(acceptance.too_slow), "slow row")));
    acceptance.confirm_by(judge(bench::run(benchmark, job.comm(), flags.options)));
  }
  return acceptance;
}

Exit run_benchmark(const Job& job, const BenchFlags& flags) {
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
  std::optional<bench::Acceptance> acceptance;
  if (flags.max_ratio) acceptance = judge_machine(job, flags, benchmark, baseline, findings);
  const std::string overall = baseline ? "\n" + baseline->compare(findings) : "";
  job.print(text_of(findings, flags.all_tables) + overall);
  const bool too_slow = acceptance && !acceptance->too_slow.empty();
  if (too_slow) {
    print_error(acceptance->text());
  } else if (acceptance) {
    job.print(acceptance->text());
  }

  Json report{{"benchmark", flags.benchmark},
              {"ranks", comm.size()},
              {"wait", name(comm.waiting())},
              {"quick", flags.options.quick}};
  report.update(report_of(findings));
  if (acceptance) report["acceptance"] = acceptance->report();
  report["placement"] = placement;
  job.report(report);
  return comm.any(too_slow) ? Exit::too_slow : Exit::done;
}

}  // namespace

Action define_bench(CLI::App& command) {
  const auto flags = std::make_shared<BenchFlags>();
  const auto choices = names(bench::Benchmark{});
  command.add_option("BENCHMARK", flags->benchmark, "What to time")
      ->required()
      ->transform(CLI::IsMember(std::vector<std::string>(choices.begin(), choices.end()),
                                CLI::ignore_case));
  // Else the slower a machine, the fewer samples it would get, and the less it could be judged.
  const auto take_all_samples = [flags](const std::string&) { flags->options.all_samples = true; };
  auto* baseline =
      command
          .add_option("--baseline", flags->baseline, "Show ratios to this earlier --json report")
          ->type_name("REPORT");
  command
      .add_option("--max-ratio", flags->max_ratio,
                  "Exit 6 if a row is surely more than R times slower")
      ->type_name("R")
      ->check(number_within(DBL_MIN, DBL_MAX, "must be a number above 0, as in 1.5"))
      ->needs(baseline)
      ->each(take_all_samples);
  command.add_option("--repeats", flags->options.samples, "Samples of each time")
      ->transform(whole_number(1, 1000))
      ->capture_default_str()
      ->each(take_all_samples);
  command.add_option("--cells", flags->options.cells, "For memory: cells along a side of the grid")
      ->transform(whole_number(8, 1'000'000));
  command.add_flag("--quick", flags->options.quick, "Small sizes: a check, not a measurement");
  command.add_flag("--all-tables", flags->all_tables, "For exchange: print every time");

  return [flags](Job& job) {
    try {
      return run_benchmark(job, *flags);
    } catch (const bench::WrongData& error) {
      if (job.is_root()) print_error(error.what());
      return Exit::wrong_data;
    }
  };
}

}  // namespace halolab::app
