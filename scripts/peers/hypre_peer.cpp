// A benchmark problem by hypre. Building the matrix and testing for convergence are not timed.

#include <mpi.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "hypre_solver.hpp"

namespace peers {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Settings, method, pcg, relaxation, galerkin, sweeps_down,
                                   sweeps_up, skip, symmetric, constant, coarsening, interpolation,
                                   aggressive_levels, threshold, coarse_first)

namespace {

using nlohmann::json;

struct Request {
  Problem problem{1024};
  double tolerance = 1e-8;
  int most_iterations = 200;
  int iterations = 0;
  std::string settings = "{}";
  bool search = false;
  std::string medium;
  std::string source;
  std::string output;
};

// The seconds are null if the settings never meet the tolerance.
json measure(const Request& request, const Settings& settings) {
  json result{{"peer", "hypre " HYPRE_RELEASE_VERSION},
              {"cells", request.problem.n},
              {"settings", settings},
              {"seconds", nullptr}};
  HypreSolver solver(request.problem, settings);
  const std::optional<int> iterations =
      request.iterations > 0 ? request.iterations
                             : solver.iterations_needed(request.tolerance, request.most_iterations);
  if (!iterations) return result;

  const double seconds = solver.timed_solve(*iterations);
  const Norms largest = solver.norms();
  result["iterations"] = *iterations;
  result["relative_residual"] = largest.residual / largest.source;
  if (solver.is_within(request.tolerance)) result["seconds"] = seconds;
  if (request.problem.has_exact()) result["max_error"] = largest.error;
  if (!request.output.empty()) solver.save(request.output);
  return result;
}

template <class T>
void vary(std::vector<Settings>& all, T Settings::*member, const std::vector<T>& choices) {
  for (Settings settings : std::exchange(all, {})) {
    for (const T choice : choices) {
      settings.*member = choice;
      all.push_back(settings);
    }
  }
}

// Every combination of the choices, but for those that hypre or PCG cannot take.
std::vector<Settings> pfmg_candidates(const Problem& problem) {
  std::vector<Settings> all{Settings{}};
  for (const auto flag : {&Settings::pcg, &Settings::galerkin, &Settings::skip,
                          &Settings::symmetric, &Settings::constant}) {
    vary(all, flag, {false, true});
  }
  vary(all, &Settings::relaxation, {1, 2, 3});
  vary(all, &Settings::sweeps_down, {0, 1, 2});
  vary(all, &Settings::sweeps_up, {1, 2});
  std::erase_if(all, [&](const Settings& s) {
    const bool symmetric_cycle = s.sweeps_down == s.sweeps_up && s.relaxation != 3;
    const bool red_black = s.relaxation != 1;  // needs five points on every level
    return (s.pcg && !symmetric_cycle) || (s.galerkin && red_black) ||
           (s.constant && !problem.uniform()) || (!s.pcg && !problem.medium.empty());
  });
  return all;
}

std::vector<Settings> boomeramg_candidates() {
  std::vector<Settings> all{{.method = "boomeramg"}};
  vary(all, &Settings::relaxation, {3, 6});
  vary(all, &Settings::coarse_first, {false, true});
  vary(all, &Settings::coarsening, {6, 10});
  vary(all, &Settings::interpolation, {0, 6});
  vary(all, &Settings::aggressive_levels, {0, 1});
  vary(all, &Settings::threshold, {0.25, 0.5});
  return all;
}

std::vector<Settings> candidates(const Problem& problem) {
  std::vector<Settings> all = problem.uniform() ? std::vector<Settings>{} : boomeramg_candidates();
  all.push_back({.method = "smg"});
  for (const Settings& settings : pfmg_candidates(problem)) all.push_back(settings);
  return all;
}

json search(const Request& request) {
  std::vector<json> results;
  for (const Settings& settings : candidates(request.problem)) {
    json result = measure(request, settings);
    if (!result["seconds"].is_null()) results.push_back(std::move(result));
  }
  std::sort(results.begin(), results.end(),
            [](const json& a, const json& b) { return a["seconds"] < b["seconds"]; });
  return results;
}

json answer(Request request) {
  request.problem.medium = read_field(request.medium, request.problem.n);
  request.problem.given_source = read_field(request.source, request.problem.n);
  if (request.search) return search(request);
  json settings = Settings{};
  settings.update(json::parse(request.settings));
  return measure(request, settings.get<Settings>());
}

}  // namespace
}  // namespace peers

int main(int argc, char** argv) {
  peers::Request request;
  CLI::App app("Solve a benchmark problem with hypre, and print the time as JSON");
  app.add_option("--cells", request.problem.n, "Cells along a side")->check(CLI::Range(4, 32768));
  app.add_flag("--disc", request.problem.disc, "k = 1000 in a disc, and f = 1");
  app.add_option("--medium", request.medium,
                 "A file of k as raw doubles, for a flow from left to right");
  app.add_option("--source", request.source, "A file of f as raw doubles");
  app.add_option("--tolerance", request.tolerance, "For the true max|r|, relative to max|f|");
  app.add_option("--most-iterations", request.most_iterations, "Give up after so many");
  app.add_option("--iterations", request.iterations, "The fewest that will do, if already known");
  app.add_option("--settings", request.settings, "A JSON object, as in the results");
  app.add_flag("--search", request.search, "Try all settings, and list them fastest first");
  app.add_option("--save", request.output, "Write u to this file as raw doubles");
  CLI11_PARSE(app, argc, argv);

  MPI_Init(&argc, &argv);
  HYPRE_Initialize();
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  try {
    const nlohmann::json report = peers::answer(request);
    if (rank == 0) std::cout << report.dump(2) << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  HYPRE_Finalize();
  MPI_Finalize();
}
