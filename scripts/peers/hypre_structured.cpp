// PFMG and SMG, in hypre's Struct interface.
#include <HYPRE_struct_ls.h>

#include <array>
#include <vector>

#include "hypre_method.hpp"

namespace peers {
namespace {

// The first three entries are all that symmetric storage needs.
constexpr std::array<std::array<HYPRE_Int, 2>, 5> offsets{
    {{0, 0}, {-1, 0}, {0, -1}, {1, 0}, {0, 1}}};

class Structured final : public Method {
 public:
  Structured(const Problem& problem, const Settings& settings, int begin, int end);

  void zero_u() override { HYPRE_StructVectorSetConstantValues(u_.get(), 0.0); }
  double solve(int iterations, const std::function<bool()>& go_on) override;
  void copy_u_to(double* rows) override {
    HYPRE_StructVectorGetBoxValues(u_.get(), lower_.data(), upper_.data(), rows);
  }

 private:
  void assemble_matrix();
  Owned<HYPRE_StructVector> make_vector();
  Owned<HYPRE_StructSolver> make_pfmg(int cycles) const;
  Owned<HYPRE_StructSolver> make_smg() const;
  double solve_by_pcg(int iterations);

  const Problem& problem_;
  Settings settings_;
  std::array<HYPRE_Int, 2> lower_;
  std::array<HYPRE_Int, 2> upper_;
  Owned<HYPRE_StructGrid> grid_{nullptr, nullptr};
  Owned<HYPRE_StructStencil> stencil_{nullptr, nullptr};
  Owned<HYPRE_StructMatrix> matrix_{nullptr, nullptr};
  Owned<HYPRE_StructVector> f_{nullptr, nullptr};
  Owned<HYPRE_StructVector> u_{nullptr, nullptr};
};

Structured::Structured(const Problem& problem, const Settings& settings, int begin, int end)
    : problem_(problem), settings_(settings), lower_{0, begin}, upper_{problem.n - 1, end - 1} {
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
    for (int i = 0; i < problem.n; ++i)
      source.push_back(problem.source(i, j) + problem.stencil(i, j).from_walls);
  }
  HYPRE_StructVectorSetBoxValues(f_.get(), lower_.data(), upper_.data(), source.data());
  HYPRE_StructVectorAssemble(f_.get());
  HYPRE_StructVectorAssemble(u_.get());
}

void Structured::assemble_matrix() {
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

Owned<HYPRE_StructVector> Structured::make_vector() {
  HYPRE_StructVector vector = nullptr;
  HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid_.get(), &vector);
  HYPRE_StructVectorInitialize(vector);
  return {vector, HYPRE_StructVectorDestroy};
}

Owned<HYPRE_StructSolver> Structured::make_pfmg(int cycles) const {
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

Owned<HYPRE_StructSolver> Structured::make_smg() const {
  HYPRE_StructSolver smg = nullptr;
  HYPRE_StructSMGCreate(MPI_COMM_WORLD, &smg);
  HYPRE_StructSMGSetMaxIter(smg, 1);
  HYPRE_StructSMGSetTol(smg, 0.0);
  HYPRE_StructSMGSetZeroGuess(smg);
  HYPRE_StructSMGSetNumPreRelax(smg, settings_.sweeps_down);
  HYPRE_StructSMGSetNumPostRelax(smg, settings_.sweeps_up);
  return {smg, HYPRE_StructSMGDestroy};
}

double Structured::solve_by_pcg(int iterations) {
  const bool smg = settings_.method == "smg";
  const auto cycle = smg ? make_smg() : make_pfmg(1);
  HYPRE_StructSolver pcg = nullptr;
  HYPRE_StructPCGCreate(MPI_COMM_WORLD, &pcg);
  const Owned<HYPRE_StructSolver> owner{pcg, HYPRE_StructPCGDestroy};
  HYPRE_StructPCGSetMaxIter(pcg, iterations);
  HYPRE_StructPCGSetTol(pcg, 0.0);
  HYPRE_StructPCGSetTwoNorm(pcg, 1);  // the other norm costs one more cycle at the start
  if (smg) {
    HYPRE_StructPCGSetPrecond(pcg,
                              watched<HYPRE_StructSMGSolve, HYPRE_StructVectorSetConstantValues>,
                              HYPRE_StructSMGSetup, cycle.get());
  } else {
    HYPRE_StructPCGSetPrecond(pcg,
                              watched<HYPRE_StructPFMGSolve, HYPRE_StructVectorSetConstantValues>,
                              HYPRE_StructPFMGSetup, cycle.get());
  }
  HYPRE_StructPCGSetup(pcg, matrix_.get(), f_.get(), u_.get());
  HYPRE_StructPCGSolve(pcg, matrix_.get(), f_.get(), u_.get());
  return MPI_Wtime();
}

double Structured::solve(int iterations, const std::function<bool()>& go_on) {
  before_preconditioning = go_on;
  if (settings_.pcg) return solve_by_pcg(iterations);
  const auto pfmg = make_pfmg(go_on ? 1 : iterations);
  if (go_on) HYPRE_StructPFMGSetNonZeroGuess(pfmg.get());
  HYPRE_StructPFMGSetup(pfmg.get(), matrix_.get(), f_.get(), u_.get());
  for (int calls = go_on ? iterations : 1; calls > 0 && (!go_on || go_on()); --calls) {
    HYPRE_StructPFMGSolve(pfmg.get(), matrix_.get(), f_.get(), u_.get());
  }
  return MPI_Wtime();
}

}  // namespace

std::unique_ptr<Method> make_structured(const Problem& problem, const Settings& settings, int begin,
                                        int end) {
  return std::make_unique<Structured>(problem, settings, begin, end);
}

}  // namespace peers
