#pragma once

#include <memory>

#include "halolab/error.hpp"
#include "halolab/exchange/options.hpp"
#include "halolab/solver/model/options.hpp"
#include "halolab/solver/model/outline.hpp"

namespace halolab {

class Iteration;
struct Geometry;
struct IterationWork;
struct MethodContext;
struct MethodMemory;
struct SolverShape;

// What a method says of itself. A job can know all of it before it allocates anything, and nothing
// outside the method's folder knows more.
struct MethodSpec {
  Method name;
  int halo;  // the fastest on large tiles
  // On tiles narrower than this, that halo repeats so much of the neighbours' work that half is
  // faster.
  int halves_halo_below = 0;
  int check_every;   // unless the options say otherwise
  int saved_fields;  // in a checkpoint, u included
  // Whether a halo of 1 must fill these too, as any wider one does.
  bool reads_corners = false;
  bool reads_halo_of_b = false;
  bool uses_aggregation = false;  // whose levels it then shares with the search for pockets
  MethodMemory (*memory)(const SolverShape& shape);
  // Adds an average iteration to the work, which has its finest level and the checks' reductions.
  void (*count_work)(const Geometry& geometry, int iterations_a_check, IterationWork& work);
  std::unique_ptr<Iteration> (*make)(const MethodContext& context);

  Ghosts ghosts_at(int width) const {
    return width > 1 || reads_corners ? Ghosts::with_corners : Ghosts::without_corners;
  }
};

// Each is defined in its folder.
MethodSpec jacobi();
MethodSpec sor();
MethodSpec plain_cg();
// These two need a uniform operator.
MethodSpec geometric_multigrid();
MethodSpec cg_with_geometric_multigrid();
MethodSpec cg_with_aggregation();
// The same cycles without conjugation, each scaled to leave the least error.
MethodSpec aggregation_multigrid();

// The one place that decides which method runs.
inline MethodSpec choose_method(const SolverOptions& options, OperatorKind kind) {
  const bool is_uniform = kind == OperatorKind::uniform;
  const auto cg = [&] {
    if (options.preconditioner == Preconditioner::none) return plain_cg();
    return is_uniform ? cg_with_geometric_multigrid() : cg_with_aggregation();
  };
  switch (options.method) {
    case Method::automatic:
      return is_uniform ? geometric_multigrid() : cg();
    case Method::jacobi:
      return jacobi();
    case Method::sor:
      return sor();
    case Method::multigrid:
      return is_uniform ? geometric_multigrid() : aggregation_multigrid();
    case Method::cg:
      return cg();
  }
  throw Error(Fault::input, "solver.method: is not one of the methods");
}

}  // namespace halolab
