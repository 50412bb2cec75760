#pragma once

#include <HYPRE_utilities.h>

#include <functional>
#include <memory>
#include <string>
#include <type_traits>

#include "problem.hpp"

namespace peers {

struct Settings {
  std::string method = "pfmg";  // or smg, or boomeramg
  bool pcg = true;              // as a preconditioner; only PFMG can also run alone
  int sweeps_down = 1;
  int sweeps_up = 1;
  // PFMG: 1 is weighted Jacobi; 2 red-black, reversed on the way up; 3 red-black.
  // BoomerAMG: hypre's number for the way down, whose mirror image serves on the way up.
  int relaxation = 2;

  bool galerkin = false;  // else PFMG's coarse operators keep five points
  bool skip = true;       // PFMG relaxes on every second level only, as suits square cells
  bool symmetric = true;  // store half of a structured matrix
  bool constant = false;  // store only the diagonal cell by cell, as a uniform k allows

  int coarsening = 10;        // BoomerAMG's number for it
  int interpolation = 6;      // likewise
  int aggressive_levels = 0;  // of coarsening
  double threshold = 0.25;    // for a strong connection
  bool coarse_first = false;  // relax the coarse points before the fine ones
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, HYPRE_Int (*)(Handle)>;

// A matrix in one of hypre's interfaces, with a solver for it. It holds this rank's rows of cells,
// from `begin` to before `end`, and all its calls are collective over MPI_COMM_WORLD.
class Method {
 public:
  virtual ~Method() = default;

  virtual void zero_u() = 0;
  // Set-up and so many iterations, with no test for convergence. If there is a `go_on`, it is asked
  // before each of them. Returns MPI_Wtime() from before anything is freed.
  virtual double solve(int iterations, const std::function<bool()>& go_on) = 0;
  virtual void copy_u_to(double* rows) = 0;
};

std::unique_ptr<Method> make_structured(const Problem& problem, const Settings& settings, int begin,
                                        int end);
std::unique_ptr<Method> make_boomeramg(const Problem& problem, const Settings& settings, int begin,
                                       int end);

// PCG cannot be paused, but it calls its preconditioner after each update of u, and it stops once
// that returns zero. The callback has no argument for data of the caller's.
inline std::function<bool()> before_preconditioning;

template <auto cycle, auto set_values, class Solver, class Matrix, class Vector>
HYPRE_Int watched(Solver solver, Matrix matrix, Vector r, Vector z) {
  return !before_preconditioning || before_preconditioning() ? cycle(solver, matrix, r, z)
                                                             : set_values(z, 0.0);
}

}  // namespace peers
