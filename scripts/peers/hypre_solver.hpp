#pragma once

#include <HYPRE_struct_ls.h>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include "problem.hpp"

namespace peers {

struct Settings {
  bool pcg = true;        // PFMG as a preconditioner, or alone
  int relaxation = 2;     // 1: weighted Jacobi; 2: red-black, reversed on the way up; 3: red-black
  bool galerkin = false;  // else the coarse operators keep five points
  int sweeps_down = 1;
  int sweeps_up = 1;
  bool skip = true;       // relax on every second level only, as suits square cells
  bool symmetric = true;  // store half of the matrix
  bool constant = false;  // store only the diagonal cell by cell, as a uniform k allows
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, HYPRE_Int (*)(Handle)>;

// A problem in hypre's Struct interface, in strips of rows over MPI_COMM_WORLD. All is collective.
class HypreSolver {
 public:
  HypreSolver(const Problem& problem, const Settings& settings);

  // The fewest iterations after which the true max|r| is within `tolerance` times max|f|.
  std::optional<int> iterations_needed(double tolerance, int most);
  // Set-up and exactly so many iterations from u = 0, with no test for convergence.
  double timed_solve(int iterations);

  // Of the present u.
  Maxima maxima();
  void save(const std::string& path);

 private:
  void assemble_matrix();
  Owned<HYPRE_StructVector> make_vector();
  Owned<HYPRE_StructSolver> make_pfmg(int cycles) const;
  Owned<HYPRE_StructSolver> make_pcg(int iterations, HYPRE_PtrToStructSolverFcn precondition,
                                     HYPRE_StructSolver pfmg);
  std::optional<int> cycles_needed(double tolerance, int most);
  bool within(double tolerance);
  Rows solution();

  Problem problem_;
  Settings settings_;
  int rank_ = 0;
  int ranks_ = 1;
  std::array<HYPRE_Int, 2> lower_{};
  std::array<HYPRE_Int, 2> upper_{};
  Owned<HYPRE_StructGrid> grid_{nullptr, nullptr};
  Owned<HYPRE_StructStencil> stencil_{nullptr, nullptr};
  Owned<HYPRE_StructMatrix> matrix_{nullptr, nullptr};
  Owned<HYPRE_StructVector> f_{nullptr, nullptr};
  Owned<HYPRE_StructVector> u_{nullptr, nullptr};
};

}  // namespace peers
