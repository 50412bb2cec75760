// The benchmark problem by FFTW's sine transforms. Neither planning nor allocation is timed.

#include <fftw3.h>
#include <omp.h>

#include <CLI/CLI.hpp>
#include <array>
#include <fstream>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>
#include <numbers>
#include <string>

#include "problem.hpp"

namespace peers {
namespace {

using Plan = std::unique_ptr<fftw_plan_s, decltype(&fftw_destroy_plan)>;

// Walls half a cell outside the centres make the eigenvectors those of the DST-II.
class SineSolver {
 public:
  SineSolver(int n, int threads) : n_(n), threads_(threads), eigenvalues_(n) {
    for (int mode = 0; mode < n; ++mode) {
      const double root = 2.0 * n * std::sin(std::numbers::pi * (mode + 1) / (2.0 * n));
      eigenvalues_[mode] = root * root * (4.0 * n * n);  // with the transforms' normalisation
    }
  }

  // The source before a solve, and u after it.
  Rows& field() { return field_; }

  void solve() {
    fftw_execute(forward_.get());
#pragma omp parallel for num_threads(threads_)
    for (int j = 0; j < n_; ++j) {
      double* row = field_.row(j);
      for (int i = 0; i < n_; ++i) row[i] /= eigenvalues_[i] + eigenvalues_[j];
    }
    fftw_execute(backward_.get());
  }

 private:
  // An odd number of cache lines a row spreads a column over all the cache's sets.
  int pitch() const { return ((n_ + 7) / 8 | 1) * 8; }

  Plan plan(fftw_r2r_kind kind) {
    const std::array sizes{n_, n_};
    const std::array stored{n_, pitch()};
    const std::array kinds{kind, kind};
    fftw_plan_with_nthreads(threads_);
    return {fftw_plan_many_r2r(2, sizes.data(), 1, field_.row(0), stored.data(), 1, 0,
                               field_.row(0), stored.data(), 1, 0, kinds.data(), FFTW_MEASURE),
            fftw_destroy_plan};
  }

  int n_;
  int threads_;
  std::vector<double> eigenvalues_;
  Rows field_{0, n_, static_cast<std::size_t>(pitch())};
  Plan forward_ = plan(FFTW_RODFT10);
  Plan backward_ = plan(FFTW_RODFT01);
};

double timed_solve(const Problem& problem, SineSolver& solver) {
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
  std::string wisdom;
  std::string output;
  CLI::App app("Solve the benchmark problem with FFTW, and print the time as JSON");
  app.add_option("--cells", problem.n, "Cells along a side")->check(CLI::Range(2, 32768));
  app.add_option("--threads", threads)->check(CLI::PositiveNumber);
  app.add_option("--wisdom", wisdom, "A file that keeps plans from run to run");
  app.add_option("--save", output, "Write u to this file as raw doubles");
  CLI11_PARSE(app, argc, argv);

  fftw_init_threads();
  if (!wisdom.empty()) fftw_import_wisdom_from_filename(wisdom.c_str());
  peers::SineSolver solver(problem.n, threads);
  if (!wisdom.empty()) fftw_export_wisdom_to_filename(wisdom.c_str());

  peers::timed_solve(problem, solver);  // warms up
  const double seconds = peers::timed_solve(problem, solver);
  const peers::Norms largest = norms(problem, solver.field());
  if (!output.empty()) peers::save(solver.field(), problem.n, output);
  const nlohmann::ordered_json report{{"peer", &fftw_version[0]},
                                      {"cells", problem.n},
                                      {"threads", threads},
                                      {"seconds", seconds},
                                      {"relative_residual", largest.residual / largest.source},
                                      {"max_error", largest.error}};
  std::cout << report.dump(2) << '\n';
}
