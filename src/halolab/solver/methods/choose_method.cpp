#include "halolab/error.hpp"
#include "halolab/solver/methods/geometric/multigrid.hpp"
#include "halolab/solver/methods/krylov/krylov.hpp"
#include "halolab/solver/methods/method_spec.hpp"
#include "halolab/solver/methods/relaxation/relaxation.hpp"

namespace halolab {

MethodSpec choose_method(const SolverOptions& options, OperatorKind kind) {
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
