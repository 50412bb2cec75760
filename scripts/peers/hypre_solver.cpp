#include "hypre_solver.hpp"

#include <mpi.h>

#include <array>
#include <stdexcept>

namespace peers {

HypreSolver::HypreSolver(const Problem& problem, const Settings& settings) : problem_(problem) {
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
  begin_ = problem.n * rank_ / ranks_;
  end_ = problem.n * (rank_ + 1) / ranks_;
  const auto make = settings.method == "boomeramg" ? make_boomeramg : make_structured;
  method_ = make(problem, settings, begin_, end_);
}

std::optional<int> HypreSolver::iterations_needed(double tolerance, int most) {
  std::optional<int> needed;
  int done = 0;
  method_->zero_u();
  method_->solve(most + 1, [&] {
    if (!needed && is_within(tolerance)) needed = done;
    ++done;
    return !needed;
  });
  HYPRE_ClearAllErrors();  // it takes being stopped for a failure
  return needed;
}

double HypreSolver::timed_solve(int iterations) {
  method_->zero_u();
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  double seconds = method_->solve(iterations, {}) - start;
  HYPRE_ClearAllErrors();  // a tolerance of zero is never met
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

Rows HypreSolver::solution() {
  Rows u(begin_, end_, problem_.n);
  method_->copy_u_to(u.row(u.begin()));
  const int below = rank_ > 0 ? rank_ - 1 : MPI_PROC_NULL;
  const int above = rank_ + 1 < ranks_ ? rank_ + 1 : MPI_PROC_NULL;
  const auto shift = [&](int sent_row, int to, int ghost_row, int from) {
    MPI_Sendrecv(u.row(sent_row), problem_.n, MPI_DOUBLE, to, 0, u.row(ghost_row), problem_.n,
                 MPI_DOUBLE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  shift(u.begin(), below, u.end(), above);
  shift(u.end() - 1, above, u.begin() - 1, below);
  return u;
}

Norms HypreSolver::norms() {
  const Norms mine = peers::norms(problem_, solution());
  std::array maxima{mine.source, mine.residual, mine.error};
  std::array sums{mine.residual_sum, mine.wall_flow};
  MPI_Allreduce(MPI_IN_PLACE, maxima.data(), maxima.size(), MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), sums.size(), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return {maxima[0], maxima[1], maxima[2], sums[0], sums[1]};
}

bool HypreSolver::is_within(double tolerance) {
  const Norms now = norms();
  return now.residual <= tolerance * now.source &&
         (problem_.medium.empty() || now.residual_sum <= 100 * tolerance * now.wall_flow);
}

void HypreSolver::save(const std::string& path) {
  const Rows u = solution();
  const MPI_Offset row_bytes = MPI_Offset{problem_.n} * sizeof(double);
  MPI_File file = MPI_FILE_NULL;
  if (MPI_File_open(MPI_COMM_WORLD, path.c_str(), MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                    &file) != MPI_SUCCESS) {
    throw std::runtime_error("cannot write " + path);
  }
  MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
  MPI_File_set_size(file, problem_.n * row_bytes);
  MPI_File_write_at(file, u.begin() * row_bytes, u.row(u.begin()),
                    (u.end() - u.begin()) * problem_.n, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

}  // namespace peers
