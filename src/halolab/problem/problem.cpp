#include "halolab/problem/problem.hpp"

#include "halolab/error.hpp"
#include "halolab/field/extent.hpp"
#include "halolab/input/layout.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/hosts.hpp"
#include "halolab/problem/input_regions.hpp"
#include "halolab/problem/input_walls.hpp"
#include "halolab/problem/memory.hpp"
#include "halolab/problem/memory_guard.hpp"
#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/assembly/points.hpp"

namespace halolab {
namespace {

// Throws if nothing conducts.
bool may_have_holes(const mpi::Communicator& comm, const Config& config, const Box& tile,
                    const Equation& equation) {
  if (equation.kind() == OperatorKind::uniform) return false;
  Extent k = extent_of(comm, tile, equation.k.at());
  if (k.highest == 0 && equation.regions == 0)
    throw SharedError(Fault::input, config.coefficient.origin + ": is 0 in every cell");
  if (equation.k_y) k.join(extent_of(comm, tile, equation.k_y->at()));
  return k.lowest < least_open_k(config.grid) || equation.regions > 0;
}

// It has no walls, coefficients, source or guess yet.
Problem with_points_and_regions(const FieldBuilder& builder, int halo) {
  const Config& config = builder.config;
  mpi::agree(builder.comm,
             [&] { shares_of(config.points, config.grid, config.boundaries, config.coordinates); });
  Problem problem;
  problem.equation = {.grid = config.grid,
                      .boundaries = config.boundaries,
                      .face_mean = config.face_mean,
                      .coordinates = config.coordinates,
                      .remove_mean = config.remove_mean};
  problem.forcing.points = config.points;
  // A thousand regions may be the labels of one map.
  DataTiles data(config, builder.arrays, builder.tile());
  build_regions({builder.comm, config, builder.decomposition, builder.arrays, &data}, halo,
                problem);
  return problem;
}

// A cell whose k is 0 needs no k_y, and is a hole if its reaction is missing.
void build_coefficients(const FieldBuilder& builder, int halo, Equation& equation) {
  const Config& config = builder.config;
  const auto coefficient = [&](const FieldInput& input, const char* label,
                               const Coefficient& regions) -> Coefficient {
    if (input.number() != nullptr) return {*input.number()};
    const UnusedCells unused{regions, closed_cells(equation)};
    return {.field = builder.build(input, label, halo, Allowed::not_negative, unused)};
  };
  const Coefficient without_k = regions_without_k(equation);
  equation.k = coefficient(config.coefficient, "k", without_k);
  if (config.coefficient_y) equation.k_y = coefficient(*config.coefficient_y, "k_y", without_k);
  equation.c = coefficient(config.reaction, "c", equation.region);
}

}  // namespace

Decomposition decompose(const mpi::Communicator& comm, const Config& config) {
  Decomposition tiles;
  const Nodes nodes = mpi::gather_nodes(comm);
  mpi::agree(comm, [&] { tiles = decompose(config, comm.size(), nodes); });
  return tiles;
}

Distribution distribute(const mpi::Communicator& comm, const Config& config,
                        bool reads_checkpoint) {
  Distribution result;
  result.decomposition = decompose(comm, config);
  result.halo = chosen_halo(config, result.decomposition);
  result.exchange = config.exchange.options;
  const RunShape shape{result.decomposition, result.halo,
                       Kokkos::DefaultHostExecutionSpace().concurrency(), reads_checkpoint};
  require_memory(comm, run_footprint(config, shape, comm.rank()), config);
  return result;
}

Forcing build_forcing(const mpi::Communicator& comm, const Config& config,
                      const Distribution& distribution, const ArrayReader& arrays,
                      const UnusedCells& unused) {
  const FieldBuilder builder{comm, config, distribution.decomposition, arrays};
  Problem problem = with_points_and_regions(builder, distribution.halo);
  build_wall_faces(builder, unused.closed_walls, problem.equation);
  problem.forcing.walls = build_wall_values(builder, unused.closed_walls, problem.equation);
  return problem.forcing;
}

Problem build_problem(const mpi::Communicator& comm, const Config& config,
                      const Distribution& distribution, const ArrayReader& arrays) {
  const FieldBuilder builder{comm, config, distribution.decomposition, arrays};
  const int halo = distribution.halo;
  Problem problem = with_points_and_regions(builder, halo);
  Equation& equation = problem.equation;
  UnusedCells& unused = problem.unused;
  build_coefficients(builder, halo, equation);
  // Holes depend on the walls' conditions, and decide which of the walls' values are used.
  const bool has_closed_faces = may_have_holes(comm, config, builder.tile(), equation);
  if (has_closed_faces) unused.closed_walls = closed_walls(equation, builder.tile());
  build_wall_faces(builder, unused.closed_walls, equation);
  if (has_closed_faces) {
    unused = unused_cells(comm, distribution, equation);
    problem.in_guess = Allowed::finite_or_nan;
  }
  problem.forcing.walls = build_wall_values(builder, unused.closed_walls, equation);
  problem.source = builder.build(config.source, "f", halo, Allowed::finite, unused);
  problem.u = builder.build(config.initial, "u", halo, problem.in_guess, unused);
  problem.guess = config.initial.is_zero() ? Guess::zero : Guess::given;
  return problem;
}

}  // namespace halolab
