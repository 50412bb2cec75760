#include "halolab/solver/solver.hpp"

#include <cmath>

#include "halolab/field/largest.hpp"
#include "halolab/field/statistics.hpp"
#include "halolab/solver/driver.hpp"
#include "halolab/solver/walls.hpp"

namespace halolab {
namespace {

Material material_of(const mpi::Communicator& comm, const Equation& equation) {
  if (!equation.varying_k) return {equation.uniform_k, 1.0};
  const Field& k = *equation.varying_k;
  const Cells cells = k.cells();
  const auto inverse = KOKKOS_LAMBDA(int i, int j) { return 1 / cells(i, j); };
  const double most = max_magnitude(comm, k);
  const double least =
      1 / comm.reduced(largest("halolab::solver::least_k", k.tile(), inverse).value(), MPI_MAX);
  return {std::sqrt(most) * std::sqrt(least), most / least};
}

// Gives the level its operator, and makes the method that works on it.
std::unique_ptr<Iteration> set_up(Method method, Level& level, System& system,
                                  const Equation& equation, const SolverOptions& options) {
  if (equation.varying_k) {
    level.exchange(*equation.varying_k);
    level.set_operator(varying_operator(level.geometry(), *equation.varying_k));
  } else {
    level.set_operator({level.geometry(), level.tile(), level.halo(), equation.uniform_k});
  }
  const MethodContext context{level, system, options, material_of(level.comm(), equation)};
  switch (method) {
    case Method::jacobi:
      return make_jacobi(context);
    case Method::sor:
      return make_sor(context);
    case Method::multigrid:
      return make_multigrid(context);
    default:
      return make_cg(context);
  }
}

}  // namespace

struct PoissonSolver::Parts {
  Parts(const mpi::Communicator& comm, const Distribution& distribution, const Equation& equation,
        const SolverOptions& options, Field u, Field source)
      : method(chosen_method(options, equation.varying_k.has_value())),
        level(comm, finest_geometry(equation.grid, equation.boundaries), distribution,
              corners_needed(options, equation.varying_k.has_value(), distribution.halo)),
        system{std::move(u), level.new_spare(level.tile()), std::move(source)},
        walls(level),
        iteration(set_up(method, level, system, equation, options)),
        driver(level, system, *iteration, options) {
    finish_kernels();
  }

  std::vector<Level*> levels() {
    std::vector<Level*> all = iteration->coarse_levels();
    all.insert(all.begin(), &level);
    return all;
  }

  // Returns the mean that made the problem unsolvable, and the mean magnitude beside it.
  std::pair<double, double> make_solvable() const {
    const mpi::Communicator& comm = level.comm();
    const auto cells = static_cast<double>(level.geometry().box().cells());
    const double magnitude = sum_of_magnitudes(comm, system.b) / cells;
    double mean = remove_mean(comm, system.b, system.b);
    // If b was nearly constant, the rounding of that mean is most of what is left.
    if (std::abs(mean) > magnitude / 2) mean += remove_mean(comm, system.b, system.b);
    return {mean, magnitude};
  }

  // Turns f into b, and iterates.
  Outcome run(const WallValues& values, const Observer& observer) {
    for (Level* each : levels()) each->reset_seconds();
    walls.set_values(values);
    walls.add_neumann_values(system.b);
    const auto [mean, magnitude] =
        level.geometry().singular() ? make_solvable() : std::pair{0.0, 0.0};

    // From zero and without wall values, the first check measures max|b| anyway.
    std::optional<double> scale;
    if (walls.has_anchor_values() || !system.u_is_zero) {
      scale = max_magnitude(level.comm(), system.b);
      walls.add_anchor_values(system.b);
      if (scale == 0) scale = max_magnitude(level.comm(), system.b);
    }
    if (level.halo() > 1 || method == Method::multigrid) level.exchange(system.b);
    // Without b the answer is zero, which no tolerance relative to b could reach from a guess.
    if (scale == 0) fill(system.u, level.tile(), 0.0);

    Outcome outcome = driver.run(scale, observer);
    outcome.mean_removed = mean;
    outcome.mean_magnitude = magnitude;
    return outcome;
  }

  const Field& haloed_solution(const WallValues& values) {
    walls.set_values(values);
    level.exchange(system.u);
    return system.u;
  }

  Method method;
  Level level;
  System system;
  Walls walls;
  std::unique_ptr<Iteration> iteration;
  Driver driver;
};

PoissonSolver::PoissonSolver(const mpi::Communicator& comm, const Distribution& distribution,
                             const Equation& equation, const SolverOptions& options, Field u,
                             Field source)
    : parts_(std::make_unique<Parts>(comm, distribution, equation, options, std::move(u),
                                     std::move(source))) {}

PoissonSolver::~PoissonSolver() = default;

const Field& PoissonSolver::solution() const { return parts_->system.u; }
const Field& PoissonSolver::source() const { return parts_->system.b; }
Method PoissonSolver::method() const { return parts_->method; }
SolverState PoissonSolver::state() const { return parts_->driver.state(); }

Outcome PoissonSolver::solve(const WallValues& walls, Guess guess, const Observer& observer) {
  System& system = parts_->system;
  system.u_is_zero = guess == Guess::zero;
  // A large constant in the guess would cost digits all through the solve.
  if (!system.u_is_zero && parts_->level.geometry().singular()) {
    remove_mean(parts_->level.comm(), system.u, system.u);
  }
  parts_->driver.start();
  return parts_->run(walls, observer);
}

Outcome PoissonSolver::resume(const WallValues& walls, const SolverState& state,
                              const Observer& observer) {
  parts_->driver.restore(state);
  return parts_->run(walls, observer);
}

Field PoissonSolver::residual() {
  Field result = make_unset_field("residual", parts_->level.tile(), 0);
  store_residual(parts_->level, parts_->system, result);
  return result;
}

Field PoissonSolver::flux_x(const WallValues& walls) {
  return parts_->walls.flux(parts_->haloed_solution(walls), Side::left);
}

Field PoissonSolver::flux_y(const WallValues& walls) {
  return parts_->walls.flux(parts_->haloed_solution(walls), Side::bottom);
}

PerEdge<double> PoissonSolver::outflow(const WallValues& walls) {
  const Field& u = parts_->haloed_solution(walls);
  PerEdge<double> flows;
  for (const Side edge : edges) flows[edge] = parts_->walls.outflow(u, edge);
  return flows;
}

std::vector<OperationTime> PoissonSolver::times() const {
  constexpr int kinds = names(Work{}).size();
  const std::vector<Level*> levels = parts_->levels();
  std::vector<OperationTime> rows;
  std::vector<int> used;
  for (int depth = 0; depth < std::ssize(levels); ++depth) {
    const Decomposition& tiles = levels[depth]->distribution().decomposition;
    for (int kind = 0; kind < kinds; ++kind) {
      const auto work = static_cast<Work>(kind);
      rows.push_back({depth, tiles.x.cells(), tiles.y.cells(), tiles.x.tiles() * tiles.y.tiles(),
                      std::string(name(work)), levels[depth]->seconds(work)});
      used.push_back(rows.back().seconds > 0 ? 1 : 0);
    }
  }
  parts_->level.comm().allreduce(used.data(), static_cast<int>(used.size()), MPI_INT, MPI_MAX);
  std::erase_if(rows, [&](const OperationTime& row) { return used[&row - rows.data()] == 0; });
  return rows;
}

}  // namespace halolab
