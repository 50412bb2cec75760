#pragma once

#include <fftw3.h>

#include <array>
#include <cmath>
#include <memory>
#include <numbers>
#include <utility>
#include <vector>

#include "problem.hpp"

// Two direct solvers for the unit square, with u = 0 on its walls.
namespace peers {

using Plan = std::unique_ptr<fftw_plan_s, decltype(&fftw_destroy_plan)>;

// An odd number of cache lines a row spreads a column over all the cache's sets.
inline int pitch_for(int n) { return ((n + 7) / 8 | 1) * 8; }

// Of the second difference. Walls half a cell outside the centres make its eigenvectors those of
// the DST-II.
inline double eigenvalue(int mode, int n) {
  return std::pow(2 * std::sin(std::numbers::pi * (mode + 1) / (2.0 * n)), 2);
}

// Sine transforms in both directions.
class SineSolver {
 public:
  SineSolver(int n, int threads) : n_(n), threads_(threads), eigenvalues_(n) {
    // With the transforms' normalisation.
    for (int mode = 0; mode < n; ++mode)
      eigenvalues_[mode] = 4 * std::pow(n, 4) * eigenvalue(mode, n);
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
  Plan plan(fftw_r2r_kind kind) {
    const std::array sizes{n_, n_};
    const std::array stored{n_, pitch_for(n_)};
    const std::array kinds{kind, kind};
    fftw_plan_with_nthreads(threads_);
    return {fftw_plan_many_r2r(2, sizes.data(), 1, field_.row(0), stored.data(), 1, 0,
                               field_.row(0), stored.data(), 1, 0, kinds.data(), FFTW_MEASURE),
            fftw_destroy_plan};
  }

  int n_;
  int threads_;
  std::vector<double> eigenvalues_;
  Rows field_{0, n_, static_cast<std::size_t>(pitch_for(n_))};
  Plan forward_ = plan(FFTW_RODFT10);
  Plan backward_ = plan(FFTW_RODFT01);
};

// Sine transforms along rows, and a tridiagonal solve along the column of each mode. The first
// thread eliminates from the bottom wall and the second from the top, each on the row that it has
// just transformed, and after they meet they go back. So the field passes through memory only
// twice.
class TridiagonalSolver {
 public:
  explicit TridiagonalSolver(int n) : n_(n) {
    for (int mode = 0; mode < n; ++mode) {
      const double diagonal = 2 + eigenvalue(mode, n);
      double inverse = 1 / (diagonal + 1);
      // Only the lowest modes take long to reach their limit, so few pivots need storing.
      for (std::size_t depth = 0; depth < inverses_.size(); ++depth) {
        const double next = 1 / (diagonal - inverse);
        if (next == inverse) break;
        inverses_[depth].resize(mode + 1, 0.0);
        inverses_[depth][mode] = std::exchange(inverse, next);
      }
      limits_[mode] = inverse;
    }
    for (std::vector<double>& row : inverses_) {
      for (std::size_t mode = 0; mode < row.size(); ++mode) {
        if (row[mode] == 0) row[mode] = limits_[mode];
      }
    }
  }

  Rows& field() { return field_; }

  void solve() {
#pragma omp parallel num_threads(2)
    {
#pragma omp for
      for (int half = 0; half < 2; ++half) eliminate(half);
#pragma omp for
      for (int half = 0; half < 2; ++half) meet(half);
#pragma omp for
      for (int half = 0; half < 2; ++half) substitute(half);
    }
  }

 private:
  int rows_of(int half) const { return (n_ + half) / 2; }
  double* row_at(int half, int depth) { return field_.row(half == 0 ? depth : n_ - 1 - depth); }

  // Calls `use(mode, 1 / pivot)`.
  template <class Use>
  void for_each_pivot(int depth, const Use& use) const {
    const int stored = static_cast<int>(inverses_[depth].size());
    for (int mode = 0; mode < stored; ++mode) use(mode, inverses_[depth][mode]);
    for (int mode = stored; mode < n_; ++mode) use(mode, limits_[mode]);
  }

  void eliminate(int half) {
    const double scale = 1 / (2 * std::pow(n_, 3));  // h^2, and the transforms' normalisation
    for (int depth = 0; depth < rows_of(half); ++depth) {
      double* row = row_at(half, depth);
      const double* before = row_at(half, depth - 1);  // at first the ghost row, which is zero
      fftw_execute_r2r(forward_.get(), row, row);
      for_each_pivot(depth, [=](int mode, double inverse) {
        row[mode] = (scale * row[mode] + before[mode]) * inverse;
      });
    }
  }

  // Finds the other half's last row.
  void meet(int half) {
    const double* own = row_at(half, rows_of(half) - 1);
    const double* other = row_at(1 - half, rows_of(1 - half) - 1);
    double* out = carried_.row(half);
    for_each_pivot(rows_of(half) - 1, [=](int mode, double inverse) { out[mode] = inverse; });
    for_each_pivot(rows_of(1 - half) - 1, [=](int mode, double inverse) {
      out[mode] = (other[mode] + inverse * own[mode]) / (1 - inverse * out[mode]);
    });
  }

  void substitute(int half) {
    double* after = carried_.row(half);
    for (int depth = rows_of(half) - 1; depth >= 0; --depth) {
      double* row = row_at(half, depth);
      for_each_pivot(depth, [=](int mode, double inverse) {
        after[mode] = row[mode] += inverse * after[mode];
      });
      fftw_execute_r2r(backward_.get(), row, row);
    }
  }

  Plan plan(fftw_r2r_kind kind) {
    fftw_plan_with_nthreads(1);
    return {fftw_plan_r2r_1d(n_, field_.row(0), field_.row(0), kind, FFTW_PATIENT),
            fftw_destroy_plan};
  }

  int n_;
  std::vector<std::vector<double>> inverses_ = std::vector<std::vector<double>>(rows_of(1));
  std::vector<double> limits_ = std::vector<double>(n_);
  Rows field_{0, n_, static_cast<std::size_t>(pitch_for(n_))};
  Rows carried_{0, 2, static_cast<std::size_t>(pitch_for(n_))};
  Plan forward_ = plan(FFTW_RODFT10);
  Plan backward_ = plan(FFTW_RODFT01);
};

}  // namespace peers
