// BoomerAMG inside PCG, in hypre's IJ interface.
#include <HYPRE.h>
#include <HYPRE_IJ_mv.h>
#include <HYPRE_parcsr_ls.h>

#include <array>
#include <numeric>
#include <vector>

#include "hypre_method.hpp"

namespace peers {
namespace {

template <class Object, class Handle>
Object object_of(HYPRE_Int (*get)(Handle, void**), const Owned<Handle>& owner) {
  void* object = nullptr;
  get(owner.get(), &object);
  return static_cast<Object>(object);
}

class BoomerAmg final : public Method {
 public:
  BoomerAmg(const Problem& problem, const Settings& settings, int begin, int end)
      : settings_(settings), rows_(static_cast<std::size_t>(end - begin) * problem.n) {
    std::iota(rows_.begin(), rows_.end(), begin * problem.n);
    HYPRE_IJMatrix matrix = nullptr;
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, rows_.front(), rows_.back(), rows_.front(), rows_.back(),
                         &matrix);
    matrix_ = {matrix, HYPRE_IJMatrixDestroy};
    HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(matrix);
    std::vector<double> source;
    for (const HYPRE_BigInt row : rows_) {
      const Stencil a = problem.stencil(row % problem.n, row / problem.n);
      set_row(row, problem.n, a);
      source.push_back(problem.source(row % problem.n, row / problem.n) + a.from_walls);
    }
    HYPRE_IJMatrixAssemble(matrix);
    f_ = make_vector(source);
    u_ = make_vector(std::vector<double>(rows_.size()));
  }

  void zero_u() override { HYPRE_ParVectorSetConstantValues(vector_of(u_), 0.0); }

  double solve(int iterations, const std::function<bool()>& go_on) override {
    before_preconditioning = go_on;
    const auto cycle = make_cycle();
    HYPRE_Solver pcg = nullptr;
    HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &pcg);
    const Owned<HYPRE_Solver> owner{pcg, HYPRE_ParCSRPCGDestroy};
    HYPRE_ParCSRPCGSetMaxIter(pcg, iterations);
    HYPRE_ParCSRPCGSetTol(pcg, 0.0);
    HYPRE_ParCSRPCGSetTwoNorm(pcg, 1);
    HYPRE_ParCSRPCGSetPrecond(pcg, watched<HYPRE_BoomerAMGSolve, HYPRE_ParVectorSetConstantValues>,
                              HYPRE_BoomerAMGSetup, cycle.get());
    const auto matrix = object_of<HYPRE_ParCSRMatrix>(HYPRE_IJMatrixGetObject, matrix_);
    HYPRE_ParCSRPCGSetup(pcg, matrix, vector_of(f_), vector_of(u_));
    HYPRE_ParCSRPCGSolve(pcg, matrix, vector_of(f_), vector_of(u_));
    return MPI_Wtime();
  }

  void copy_u_to(double* rows) override {
    HYPRE_IJVectorGetValues(u_.get(), static_cast<HYPRE_Int>(rows_.size()), rows_.data(), rows);
  }

 private:
  static HYPRE_ParVector vector_of(const Owned<HYPRE_IJVector>& owner) {
    return object_of<HYPRE_ParVector>(HYPRE_IJVectorGetObject, owner);
  }

  void set_row(HYPRE_BigInt row, int n, const Stencil& a) {
    const std::array steps{0, -1, 1, -n, n};
    const std::array entries{a.centre, a.west, a.east, a.south, a.north};
    std::array<HYPRE_BigInt, 5> columns{};
    std::array<double, 5> values{};
    HYPRE_Int count = 0;
    for (std::size_t entry = 0; entry < entries.size(); ++entry) {
      if (entries[entry] == 0) continue;
      columns[count] = row + steps[entry];
      values[count++] = entries[entry];
    }
    HYPRE_IJMatrixSetValues(matrix_.get(), 1, &count, &row, columns.data(), values.data());
  }

  Owned<HYPRE_IJVector> make_vector(const std::vector<double>& values) const {
    HYPRE_IJVector vector = nullptr;
    HYPRE_IJVectorCreate(MPI_COMM_WORLD, rows_.front(), rows_.back(), &vector);
    HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(vector);
    HYPRE_IJVectorSetValues(vector, static_cast<HYPRE_Int>(rows_.size()), rows_.data(),
                            values.data());
    HYPRE_IJVectorAssemble(vector);
    return {vector, HYPRE_IJVectorDestroy};
  }

  Owned<HYPRE_Solver> make_cycle() const {
    HYPRE_Solver amg = nullptr;
    HYPRE_BoomerAMGCreate(&amg);
    HYPRE_BoomerAMGSetMaxIter(amg, 1);
    HYPRE_BoomerAMGSetTol(amg, 0.0);
    HYPRE_BoomerAMGSetKeepTranspose(amg, 1);
    HYPRE_BoomerAMGSetCoarsenType(amg, settings_.coarsening);
    HYPRE_BoomerAMGSetInterpType(amg, settings_.interpolation);
    HYPRE_BoomerAMGSetAggNumLevels(amg, settings_.aggressive_levels);
    HYPRE_BoomerAMGSetStrongThreshold(amg, settings_.threshold);
    HYPRE_BoomerAMGSetRelaxOrder(amg, settings_.coarse_first ? 1 : 0);
    // 3 and 13 are forward Gauss-Seidel sweeps, and the next numbers backward ones.
    const int down = settings_.relaxation;
    HYPRE_BoomerAMGSetCycleRelaxType(amg, down, 1);
    HYPRE_BoomerAMGSetCycleRelaxType(amg, down == 3 || down == 13 ? down + 1 : down, 2);
    HYPRE_BoomerAMGSetCycleNumSweeps(amg, settings_.sweeps_down, 1);
    HYPRE_BoomerAMGSetCycleNumSweeps(amg, settings_.sweeps_up, 2);
    return {amg, HYPRE_BoomerAMGDestroy};
  }

  Settings settings_;
  std::vector<HYPRE_BigInt> rows_;
  Owned<HYPRE_IJMatrix> matrix_{nullptr, nullptr};
  Owned<HYPRE_IJVector> f_{nullptr, nullptr};
  Owned<HYPRE_IJVector> u_{nullptr, nullptr};
};

}  // namespace

std::unique_ptr<Method> make_boomeramg(const Problem& problem, const Settings& settings, int begin,
                                       int end) {
  return std::make_unique<BoomerAmg>(problem, settings, begin, end);
}

}  // namespace peers
