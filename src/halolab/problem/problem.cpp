#include "halolab/problem/problem.hpp"

#include "halolab/error.hpp"
#include "halolab/field/extent.hpp"
#include "halolab/input/layout.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/hosts.hpp"
#include "halolab/problem/input_fields.hpp"
#include "halolab/problem/input_regions.hpp"
#include "halolab/problem/input_walls.hpp"
#include "halolab/problem/memory.hpp"
#include "halolab/problem/memory_guard.hpp"
#include "halolab/solver/operator/material.hpp"
#include "halolab/solver/operator/points.hpp"

namespace halolab {
namespace {

// Throws if nothing conducts.
bool may_have_holes(const mpi::Communicator& comm, const Config& config, const Box& tile,
                    const Equation& equation) {
  if (!equation.varies()) return false;
  Extent k = extent_of(comm, tile, equation.k.at());
  if (k.highest == 0 && equation.regions == 0)
    throw SharedError(Fault::input, config.coefficient.origin + ": is 0 in every cell");
  if (equation.k_y) k.join(extent_of(comm, tile, equation.k_y->at()));
  return k.lowest < least_open_k(config.grid) || equation.regions > 0;
}

}  // namespace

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
  Problem problem;
  Equation& equation = problem.equation;
  const auto build = [&](const FieldInput& input, const char* label, Allowed allowed) {
    return build_free_field(comm, config, distribution.decomposition, input, label,
                            distribution.halo, allowed, equation.region);
  };
  const auto coefficient = [&](const FieldInput& input, const char* label) -> Coefficient {
    if (input.number() != nullptr) return {*input.number()};
    return {.field = build(input, label, Allowed::not_negative)};
  };
  mpi::agree(comm,
             [&] { shares_of(config.points, config.grid, config.boundaries, config.coordinates); });
  const Box tile = distribution.decomposition.tile(comm.rank());
  equation = {.grid = config.grid,
              .boundaries = config.boundaries,
              .face_mean = config.face_mean,
              .coordinates = config.coordinates};
  problem.forcing.points = config.points;
  build_walls(comm, config, tile, problem);
  build_regions(comm, config, tile, distribution.halo, problem);
  equation.k = coefficient(config.coefficient, "k");
  if (config.coefficient_y) equation.k_y = coefficient(*config.coefficient_y, "k_y");
  equation.c = coefficient(config.reaction, "c");
  const bool has_holes = may_have_holes(comm, config, tile, equation);
  problem.source = build(config.source, "f", Allowed::finite);
  problem.u = build(config.initial, "u", has_holes ? Allowed::finite_or_nan : Allowed::finite);
  problem.guess = config.initial.is_zero() ? Guess::zero : Guess::given;
  return problem;
}

}  // namespace halolab
