#include "halolab/problem/problem.hpp"

#include "halolab/error.hpp"
#include "halolab/field/extent.hpp"
#include "halolab/input/layout.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/hosts.hpp"
#include "halolab/problem/input_fields.hpp"
#include "halolab/problem/memory.hpp"
#include "halolab/problem/memory_guard.hpp"

namespace halolab {

Distribution distribute(const mpi::Communicator& comm, const Config& config, bool restart) {
  Distribution result;
  const Nodes nodes = mpi::gather_nodes(comm);
  mpi::agree(comm, [&] { result.decomposition = decompose(config, comm.size(), nodes); });
  result.halo = chosen_halo(config, result.decomposition);
  result.exchange = config.exchange.options;
  std::error_code absent;
  const RunShape shape{result.decomposition, result.halo,
                       Kokkos::DefaultHostExecutionSpace().concurrency(),
                       restart && exists(config.checkpoint.file, absent)};
  require_memory(comm, run_footprint(config, shape, comm.rank()), config);
  return result;
}

Problem build_problem(const mpi::Communicator& comm, const Config& config,
                      const Distribution& distribution) {
  const auto build = [&](const FieldInput& input, const char* label, Allowed allowed) {
    return build_field(comm, config, distribution.decomposition, input, label, distribution.halo,
                       allowed);
  };
  Problem problem;
  problem.equation.grid = config.grid;
  problem.equation.boundaries = config.boundaries;
  problem.walls = build_walls(comm, config, distribution.decomposition);
  bool has_holes = false;
  if (config.varying_k()) {
    const Field k = build(config.coefficient, "k", Allowed::not_negative);
    const Extent values = extent_of(comm, k.tile(), k.cells());
    if (values.highest == 0)
      throw SharedError(Fault::input, config.coefficient.origin + ": is 0 in every cell");
    has_holes = values.lowest == 0;
    problem.equation.varying_k = k;
  } else {
    problem.equation.uniform_k = *config.coefficient.number();
  }
  problem.source = build(config.source, "f", Allowed::finite);
  problem.u = build(config.initial, "u", has_holes ? Allowed::finite_or_nan : Allowed::finite);
  problem.guess = config.initial.is_zero() ? Guess::zero : Guess::given;
  return problem;
}

}  // namespace halolab
