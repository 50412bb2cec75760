#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <thread>

#include "check/check.hpp"
#include "job/about.hpp"
#include "job/command.hpp"
#include "job/exit.hpp"
#include "job/text.hpp"

namespace halolab::app {
namespace {

using CheckResults = std::vector<check::Result>;

std::string check_row(const check::Result& result) {
  return fmt::format("{:<7}{:<40}{:>4} {}", result.failure ? "FAILED" : "ok", result.name,
                     result.cases, result.cases == 1 ? "case" : "cases");
}

Json checks_json(const CheckResults& results, int ranks) {
  Json checks = Json::array();
  for (const check::Result& result : results) {
    Json entry{{"name", result.name}, {"passed", !result.failure}, {"cases", result.cases}};
    if (const auto& failure = result.failure) {
      entry["failure"] = {{"sizes", failure->sizes},
                          {"rank", failure->rank},
                          {"host", failure->host},
                          {"finding", failure->finding}};
    }
    checks.push_back(entry);
  }
  return {{"ranks", ranks}, {"checks", checks}};
}

// Ready to paste into a bug report.
std::string failures_text(const CheckResults& results) {
  std::string text = "the MPI library failed these checks";
  for (const check::Result& result : results) {
    if (const auto& failure = result.failure) {
      text +=
          fmt::format("\n  {}\n    sizes:    {}\n    where:    rank {} on {}\n    found:    {}",
                      result.name, failure->sizes, failure->rank, failure->host, failure->finding);
    }
  }
  return fmt::format("{}\n  library:    {}", text, mpi_version());
}

// A stuck call cannot be left, so the watchdog ends the job.
[[noreturn]] void end_hung_checks(const Job& job, const CheckResults& results) {
  if (job.is_root()) {
    job.print(check_row(results.back()));
    print_error(failures_text(results));
    try {
      job.report_alone(checks_json(results, job.comm().size()));
    } catch (const Error& error) {
      print_error(error.what());
    }
  } else {
    // The launcher kills all ranks once one has gone, and rank 0 must speak first.
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
  abort_stuck_job(Exit::wrong_data);
}

Exit run_checks(Job& job, check::Options options) {
  const int ranks = job.comm().size();
  job.print(fmt::format("Checking {} on {}", mpi_version(), counted(ranks, "rank")));
  if (job.comm().oversubscribed()) {
    job.note("There are more ranks than cores, so calls that spin get fewer cases.");
  }
  options.on_result = [&](const check::Result& result) { job.print(check_row(result)); };
  options.on_hang = [&](const CheckResults& results) { end_hung_checks(job, results); };
  const CheckResults results = check::check_mpi(job.comm(), options);

  const bool passed = std::none_of(results.begin(), results.end(), [](const check::Result& result) {
    return result.failure.has_value();
  });
  if (passed) {
    job.print(fmt::format("All {} checks passed.", results.size()));
  } else if (job.is_root()) {
    print_error(failures_text(results));
  }
  job.report(checks_json(results, ranks));
  return passed ? Exit::done : Exit::wrong_data;
}

}  // namespace

Action define_check_mpi(CLI::App& command) {
  auto options = std::make_shared<check::Options>();
  command.add_option("--timeout", options->patience, "Seconds after which one case counts as hung")
      ->type_name("SECONDS")
      ->check(number_within(0.1, 86400, "must be seconds from 0.1 to 86400"))
      ->capture_default_str();
  command
      .add_option("--scratch", options->scratch,
                  "Folder, seen by all ranks, for the HDF5 check's file")
      ->type_name("FOLDER")
      ->default_str(".");
  return [options](Job& job) { return run_checks(job, *options); };
}

}  // namespace halolab::app
