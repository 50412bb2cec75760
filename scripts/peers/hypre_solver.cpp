#include "hypre_solver.hpp"

#include <mpi.h>

#include <functional>
#include <stdexcept>
#include <vector>

namespace peers {
namespace {

// The first three entries are all that symmetric storage needs.
constexpr std::array<std::array<HYPRE_Int, 2>, 5> offsets{
    {{0, 0}, {-1, 0}, {0, -1}, {1, 0}, {0, 1}}};

// hypre's preconditioner callback has no argument for data of the caller's.
std::function<bool()> before_preconditioning;

// PCG cannot be paused, but it calls its preconditioner after each update of u, and it stops once
// that returns zero.
HYPRE_Int watched_cycle(HYPRE_StructSolver pfmg, HYPRE_StructMatrix matrix, HYPRE_StructVector r,
                        HYPRE_StructVector z) {
  return before_preconditioning() ? HYPRE_StructPFMGSolve(pfmg, matrix, r, z)
                                  : HYPRE_StructVectorSetConstantValues(z, 0.0);
}

}  // namespace

HypreSolver::HypreSolver(const Problem& problem, const Settings& settings)
    : problem_(problem), settings_(settings) {
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
  lower_ = {0, problem.n * rank_ / ranks_};
  upper_ = {problem.n - 1, problem.n * (rank_ + 1) / ranks_ - 1};

  HYPRE_StructGrid grid = nullptr;
  HYPRE_StructGridCreate(MPI_COMM_WORLD, 2, &grid);
  grid_ = {grid, HYPRE_StructGridDestroy};
  HYPRE_StructGridSetExtents(grid, lower_.data(), upper_.data());
  HYPRE_StructGridAssemble(grid);
  assemble_matrix();

  f_ = make_vector();
  u_ = make_vector();
  std::vector<double> source;
  for (int j = lower_[1]; j <= upper_[1]; ++j) {
    for (int i = 0; i < problem.n; ++i) source.push_back(problem.source(i, j));
  }
  HYPRE_StructVectorSetBoxValues(f_.get(), lower_.data(), upper_.data(), source.data());
  HYPRE_StructVectorAssemble(f_.get());
  HYPRE_StructVectorAssemble(u_.get());
}

void HypreSolver::assemble_matrix() {
  const int stored = settings_.symmetric ? 3 : 5;
  HYPRE_StructStencil stencil = nullptr;
  HYPRE_StructStencilCreate(2, stored, &stencil);
  stencil_ = {stencil, HYPRE_StructStencilDestroy};
  for (int entry = 0; entry < stored; ++entry) {
    auto offset = offsets[entry];
    HYPRE_StructStencilSetElement(stencil, entry, offset.data());
  }

  HYPRE_StructMatrix matrix = nullptr;
  HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid_.get(), stencil, &matrix);
  matrix_ = {matrix, HYPRE_StructMatrixDestroy};
  HYPRE_StructMatrixSetSymmetric(matrix, settings_.symmetric ? 1 : 0);
  std::array<HYPRE_Int, 5> entries{0, 1, 2, 3, 4};
  if (settings_.constant) HYPRE_StructMatrixSetConstantEntries(matrix, stored - 1, &entries[1]);
  HYPRE_StructMatrixInitialize(matrix);
  if (settings_.constant) {
    std::vector<double> couplings(stored - 1, problem_.stencil(1, 1).west);
    HYPRE_StructMatrixSetConstantValues(matrix, stored - 1, &entries[1], couplings.data());
  }

  const int varying = settings_.constant ? 1 : stored;
  std::vector<double> values;
  for (int j = lower_[1]; j <= upper_[1]; ++j) {
    for (int i = 0; i < problem_.n; ++i) {
      const Stencil a = problem_.stencil(i, j);
      const std::array row{a.centre, a.west, a.south, a.east, a.north};
      values.insert(values.end(), row.begin(), row.begin() + varying);
    }
  }
  HYPRE_StructMatrixSetBoxValues(matrix, lower_.data(), upper_.data(), varying, entries.data(),
                                 values.data());
  HYPRE_StructMatrixAssemble(matrix);
}

Owned<HYPRE_StructVector> HypreSolver::make_vector() {
  HYPRE_StructVector vector = nullptr;
  HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid_.get(), &vector);
  HYPRE_StructVectorInitialize(vector);
  return {vector, HYPRE_StructVectorDestroy};
}

Owned<HYPRE_StructSolver> HypreSolver::make_pfmg(int cycles) const {
  HYPRE_StructSolver pfmg = nullptr;
  HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &pfmg);
  HYPRE_StructPFMGSetMaxIter(pfmg, cycles);
  HYPRE_StructPFMGSetTol(pfmg, 0.0);
  HYPRE_StructPFMGSetZeroGuess(pfmg);
  HYPRE_StructPFMGSetRelaxType(pfmg, settings_.relaxation);
  HYPRE_StructPFMGSetRAPType(pfmg, settings_.galerkin ? 0 : 1);
  HYPRE_StructPFMGSetNumPreRelax(pfmg, settings_.sweeps_down);
  HYPRE_StructPFMGSetNumPostRelax(pfmg, settings_.sweeps_up);
  HYPRE_StructPFMGSetSkipRelax(pfmg, settings_.skip ? 1 : 0);
  return {pfmg, HYPRE_StructPFMGDestroy};
}

Owned<HYPRE_StructSolver> HypreSolver::make_pcg(int iterations,
                                                HYPRE_PtrToStructSolverFcn precondition,
                                                HYPRE_StructSolver pfmg) {
  HYPRE_StructSolver pcg = nullptr;
  HYPRE_StructPCGCreate(MPI_COMM_WORLD, &pcg);
  HYPRE_StructPCGSetMaxIter(pcg, iterations);
  HYPRE_StructPCGSetTol(pcg, 0.0);
  HYPRE_StructPCGSetTwoNorm(pcg, 1);  // the other norm costs one more cycle at the start
  HYPRE_StructPCGSetPrecond(pcg, precondition, HYPRE_StructPFMGSetup, pfmg);
  HYPRE_StructPCGSetup(pcg, matrix_.get(), f_.get(), u_.get());
  return {pcg, HYPRE_StructPCGDestroy};
}

std::optional<int> HypreSolver::iterations_needed(double tolerance, int most) {
  HYPRE_StructVectorSetConstantValues(u_.get(), 0.0);
  if (!settings_.pcg) return cycles_needed(tolerance, most);

  std::optional<int> needed;
  int done = 0;
  before_preconditioning = [&] {
    if (!needed && within(tolerance)) needed = done;
    ++done;
    return !needed;
  };
  const auto pfmg = make_pfmg(1);
  const auto pcg = make_pcg(most, watched_cycle, pfmg.get());
  HYPRE_StructPCGSolve(pcg.get(), matrix_.get(), f_.get(), u_.get());
  HYPRE_ClearAllErrors();  // it takes being stopped for a failure
  return needed;
}

std::optional<int> HypreSolver::cycles_needed(double tolerance, int most) {
  const auto pfmg = make_pfmg(1);
  HYPRE_StructPFMGSetNonZeroGuess(pfmg.get());
  HYPRE_StructPFMGSetup(pfmg.get(), matrix_.get(), f_.get(), u_.get());
  for (int cycles = 1; cycles <= most; ++cycles) {
    HYPRE_StructPFMGSolve(pfmg.get(), matrix_.get(), f_.get(), u_.get());
    if (within(tolerance)) return cycles;
  }
  return std::nullopt;
}

double HypreSolver::timed_solve(int iterations) {
  HYPRE_StructVectorSetConstantValues(u_.get(), 0.0);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  const auto pfmg = make_pfmg(settings_.pcg ? 1 : iterations);
  Owned<HYPRE_StructSolver> pcg{nullptr, nullptr};
  if (settings_.pcg) {
    pcg = make_pcg(iterations, HYPRE_StructPFMGSolve, pfmg.get());
    HYPRE_StructPCGSolve(pcg.get(), matrix_.get(), f_.get(), u_.get());
  } else {
    HYPRE_StructPFMGSetup(pfmg.get(), matrix_.get(), f_.get(), u_.get());
    HYPRE_StructPFMGSolve(pfmg.get(), matrix_.get(), f_.get(), u_.get());
  }
  double seconds = MPI_Wtime() - start;
  HYPRE_ClearAllErrors();  // a tolerance of zero is never met
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

Rows HypreSolver::solution() {
  Rows u(lower_[1], upper_[1] + 1, problem_.n);
  HYPRE_StructVectorGetBoxValues(u_.get(), lower_.data(), upper_.data(), u.row(u.begin()));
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

Maxima HypreSolver::maxima() {
  const Maxima mine = peers::maxima(problem_, solution());
  std::array all{mine.source, mine.residual, mine.error};
  MPI_Allreduce(MPI_IN_PLACE, all.data(), all.size(), MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return {all[0], all[1], all[2]};
}

bool HypreSolver::within(double tolerance) {
  const Maxima largest = maxima();
  return largest.residual <= tolerance * largest.source;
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
