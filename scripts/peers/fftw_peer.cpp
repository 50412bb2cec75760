// The benchmark problem by two direct solvers over FFTW. Neither planning nor allocation is timed.

#include <fftw3.h>
#include <omp.h>

#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>

#include "fftw_solvers.hpp"

namespace peers {
namespace {

template <class Solver>
double timed_solve(const Problem& problem, Solver& solver) {
  for (int j = 0; j < problem.n; ++j) {
    for (int i = 0; i < problem.n; ++i) solver.field().row(j)[i] = problem.source(i, j);
  }
  const double start = omp_get_wtime();
  solver.solve();
  return omp_get_wtime() - start;
}

void save(const Rows& u, int n, const std::string& path) {
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path, std::ios::binary);
  for (int j = 0; j < n; ++j) {
    file.write(reinterpret_cast<const char*>(u.row(j)), std::streamsize{n} * sizeof(double));
  }
}

}  // namespace
}  // namespace peers

int main(int argc, char** argv) {
  peers::Problem problem{1024};
  int threads = omp_get_num_procs();
  bool tridiagonal = false;
  std::string source;
  std::string wisdom;
  std::string output;
  CLI::App app("Solve the benchmark problem with FFTW, and print the time as JSON");
  app.add_option("--cells", problem.n, "Cells along a side")->check(CLI::Range(2, 32768));
  app.add_option("--threads", threads)->check(CLI::PositiveNumber);
  app.add_flag("--tridiagonal", tridiagonal, "Transform only the rows, on two threads");
  app.add_option("--source", source, "A file of f as raw doubles")->check(CLI::ExistingFile);
  app.add_option("--wisdom", wisdom, "A file that keeps plans from run to run");
  app.add_option("--save", output, "Write u to this file as raw doubles");
  CLI11_PARSE(app, argc, argv);

  problem.given_source = peers::read_field(source, problem.n);
  fftw_init_threads();
  if (!wisdom.empty()) fftw_import_wisdom_from_filename(wisdom.c_str());
  double seconds = 0.0;
  peers::Norms largest;
  const auto measure = [&](auto&& solver) {
    if (!wisdom.empty()) fftw_export_wisdom_to_filename(wisdom.c_str());
    peers::timed_solve(problem, solver);  // warms up
    seconds = peers::timed_solve(problem, solver);
    largest = norms(problem, solver.field());
    if (!output.empty()) peers::save(solver.field(), problem.n, output);
  };
  tridiagonal ? measure(peers::TridiagonalSolver(problem.n))
              : measure(peers::SineSolver(problem.n, threads));
  nlohmann::ordered_json report{{"peer", &fftw_version[0]},
                                {"cells", problem.n},
                                {"threads", tridiagonal ? 2 : threads},
                                {"seconds", seconds},
                                {"relative_residual", largest.residual / largest.source}};
  if (problem.has_exact()) report["max_error"] = largest.error;
  std::cout << report.dump(2) << '\n';
}
