#pragma once

#include <memory>
#include <optional>

#include "halolab/error.hpp"
#include "halolab/exchange/options.hpp"
#include "halolab/solver/model/validation.hpp"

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
  // It needs an operator that is separable along this direction, and works on whole lines.
  std::optional<Along> separates{};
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
// Along the better of the directions that separate the problem.
MethodSpec direct_solve(const Outline& outline);
// Whether the options and the grid's shape leave that open.
bool may_solve_directly(const SolverOptions& options, const Grid& grid);
// Whether it can run in this build, and beats the iterative methods.
bool direct_solve_wins(const Outline& outline);
std::optional<ValidationError> validate_direct_solve(const Outline& outline);

// What "auto" stands for where the direct solve does not run.
inline Method best_iterative_method(const Outline& outline) {
  return classify(outline) == OperatorKind::uniform ? Method::multigrid : Method::cg;
}

// The one place that decides which method runs.
inline MethodSpec choose_method(SolverOptions options, const Outline& outline) {
  const bool is_uniform = classify(outline) == OperatorKind::uniform;
  switch (options.method) {
    case Method::automatic:
      // A fixed count asks for iterations, of which a direct solve needs only one.
      options.method = !has_fixed_count(options) && direct_solve_wins(outline)
                           ? Method::direct
                           : best_iterative_method(outline);
      return choose_method(options, outline);
    case Method::jacobi:
      return jacobi();
    case Method::sor:
      return sor();
    case Method::multigrid:
      return is_uniform ? geometric_multigrid() : aggregation_multigrid();
    case Method::cg:
      if (options.preconditioner == Preconditioner::none) return plain_cg();
      return is_uniform ? cg_with_geometric_multigrid() : cg_with_aggregation();
    case Method::direct:
      return direct_solve(outline);
  }
  throw Error(Fault::input, "solver.method: is not one of the methods");
}

// The same for a surveyed equation, which all ranks refuse alike if that method cannot solve it.
inline MethodSpec validated_method(const SolverOptions& options, const Outline& outline) {
  if (options.method == Method::direct) {
    if (const auto error = validate_direct_solve(outline))
      throw SharedError(Fault::input, error->key + ": " + error->reason);
  }
  return choose_method(options, outline);
}

}  // namespace halolab
