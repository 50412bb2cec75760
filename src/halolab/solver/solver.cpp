#include "halolab/solver/solver.hpp"

#include "halolab/solver/assembly/assembly.hpp"
#include "halolab/solver/assembly/points.hpp"
#include "halolab/solver/assembly/separation.hpp"
#include "halolab/solver/borders/conditions.hpp"
#include "halolab/solver/control/driver.hpp"
#include "halolab/solver/control/start.hpp"
#include "halolab/solver/methods/aggregation/hierarchy.hpp"

namespace halolab {

struct PoissonSolver::Parts {
  Parts(const mpi::Communicator& comm, const Distribution& distribution, const Equation& equation,
        const Acceptance& accepted, Field u, Field source)
      : method(accepted.method),
        metric(accepted.metric),
        material(accepted.material),
        separable(method.separates ? std::optional(separated(comm, distribution.decomposition,
                                                             equation, *method.separates))
                                   : std::nullopt),
        level(comm, geometry_of(comm, equation, material, metric), distribution,
              method.ghosts_at(distribution.halo)),
        system{std::move(u), level.new_spare(level.tile()), std::move(source)},
        walls(level, assemble(level, equation, separable)),
        reaction(level, equation.c),
        sensitivity(sensitivity_of(level.geometry(), material, walls, reaction)),
        hierarchy(accepted.needs_hierarchy() ? make_hierarchy() : nullptr),
        pockets(level, material.has_holes() ? hierarchy.get() : nullptr),
        refinement(level, system, walls, reaction, pockets),
        iteration(method.make({level, system, accepted.options, material,
                               spectral_gap(level.geometry(), material, walls, reaction), pockets,
                               hierarchy.get(), separable ? &*separable : nullptr})),
        driver(level, system, pockets, refinement, *iteration, method, accepted.options),
        fixed_count(has_fixed_count(accepted.options)),
        remove_mean(equation.remove_mean),
        wall_parts(equation.parts),
        regions(equation.regions) {
    sensitivity.to_largest = std::min(sensitivity.to_largest, iteration->response_to_largest());
    if (material.has_holes()) conditions.emplace(level, equation, walls.faces());
    finish_kernels();
  }

  std::unique_ptr<aggregation::Hierarchy> make_hierarchy() {
    if (method.uses_aggregation) level.set_operator(level.op().with_colours_apart(level.tile()));
    return std::make_unique<aggregation::Hierarchy>(level);
  }

  std::vector<TimedLevel*> levels() {
    std::vector<TimedLevel*> all = iteration->coarse_levels();
    all.insert(all.begin(), &level);
    return all;
  }

  // Behind a poor conductor, or along a thin grid, a tiny false source makes a large error. With a
  // reaction, f carries the datum of u, and the weights of an axis round it in every cell.
  bool last_digits_of_b_matter() const {
    constexpr double harmless_gain = 1e4;
    const Geometry& geometry = level.geometry();
    const bool is_weighted = !metric.is_flat();
    const double gain = sensitivity.to_integral * material.most_k * metric.depth;
    const bool b_is_rounded = geometry.singular() || material.has_closed_faces ||
                              walls.has_neumann_values() || is_weighted;
    return (b_is_rounded && gain > harmless_gain) || (is_weighted && material.most_c > 0);
  }

  RightHandSide prepare(const Forcing& forcing) {
    for (TimedLevel* each : levels()) each->reset_seconds();
    held = forcing.held;
    walls.set_values(forcing);
    std::vector<std::string> warnings;
    if (conditions) {
      for (const auto& warning : {check_reach(level, *conditions, walls, forcing.walls),
                                  check_contacts(level, *conditions, walls, forcing)}) {
        if (warning) warnings.push_back(*warning);
      }
    }
    pockets.require_points_outside_holes(forcing);
    const Cells leftovers = refinement.room_for_leftovers(last_digits_of_b_matter());
    // Two points that cancel are rounded apart by unequal volumes.
    const bool is_weighted = !metric.is_flat();
    add_shares(forcing.shares, level.geometry(), system.b, is_weighted ? leftovers : Cells{});
    RightHandSide right_hand_side =
        build_right_hand_side(level, material, walls, remove_mean, pockets, system, leftovers);
    if (is_weighted) right_hand_side.rounding += rounding_of(forcing.shares);
    right_hand_side.warnings.insert(right_hand_side.warnings.begin(), warnings.begin(),
                                    warnings.end());
    if (level.halo() > 1 || method.reads_halo_of_b) level.exchange(system.b);
    // A fixed count shows the method's own way to a value that the walls set.
    if (fixed_count && right_hand_side.scale != 0) right_hand_side.flat_answer.reset();
    return right_hand_side;
  }

  Outcome run(const RightHandSide& right_hand_side, const Observer& observer) {
    if (right_hand_side.flat_answer) {
      fill(system.u, level.tile(), *right_hand_side.flat_answer);
      pockets.zero_idle_cells(system.u);
      system.u_is_zero = false;
    }
    const ErrorGauge gauge{level,       system,
                           walls,       pockets.live_cells(),
                           refinement,  /*reacts=*/material.most_c > 0,
                           sensitivity, right_hand_side};
    Outcome outcome = driver.run(right_hand_side.scale, gauge, observer);
    outcome.mean_removed = right_hand_side.mean_removed;
    outcome.warnings = right_hand_side.warnings;
    outcome.source_total = right_hand_side.source_total;
    return outcome;
  }

  Iterate haloed_iterate() {
    level.exchange(system.u);
    return refinement.iterate();
  }

  MethodSpec method;
  Metric metric;
  Material material;
  std::optional<SeparableOperator> separable;
  Level level;
  System system;
  Walls walls;
  Reaction reaction;
  Sensitivity sensitivity;
  std::unique_ptr<aggregation::Hierarchy> hierarchy;
  Pockets pockets;
  Refinement refinement;
  std::unique_ptr<Iteration> iteration;
  Driver driver;
  bool fixed_count;
  RemoveMean remove_mean;
  int wall_parts;
  int regions;
  std::optional<Conditions> conditions;
  Field held;
};

PoissonSolver::PoissonSolver(const mpi::Communicator& comm, const Distribution& distribution,
                             const Equation& equation, const Acceptance& accepted, Field u,
                             Field source)
    : parts_(std::make_unique<Parts>(comm, distribution, equation, accepted, std::move(u),
                                     std::move(source))) {}

PoissonSolver::~PoissonSolver() = default;

const Field& PoissonSolver::guess() const { return parts_->system.u; }
const Field& PoissonSolver::source() const { return parts_->system.b; }
const Sensitivity& PoissonSolver::sensitivity() const { return parts_->sensitivity; }
bool PoissonSolver::singular() const { return parts_->level.geometry().singular(); }
Method PoissonSolver::method() const { return parts_->method.name; }

SolverState PoissonSolver::state() const {
  SolverState state = parts_->driver.state();
  if (!parts_->pockets.has_holes()) return state;
  state.numbers["shift_to_faces"] = parts_->walls.shift_to_faces();
  const Field marked = make_scratch_field("u", parts_->level.tile(), 0);
  parts_->pockets.mark_holes(state.fields.at("u"), parts_->held.cells(), marked);
  state.fields["u"] = marked;
  return state;
}

Outcome PoissonSolver::solve(const Forcing& forcing, Guess guess, const Observer& observer) {
  Parts& parts = *parts_;
  const RightHandSide right_hand_side = parts.prepare(forcing);
  parts.system.u_is_zero = guess == Guess::zero;
  if (guess == Guess::given) {
    parts.pockets.zero_idle_cells(parts.system.u);
    parts.pockets.centre(parts.system.u);  // as the answer will be
  }
  if (!parts.level.geometry().singular() && !parts.fixed_count) {
    move_guess_to_datum(parts.level, parts.system, parts.walls, parts.reaction, parts.pockets,
                        right_hand_side.source_total);
  }
  parts.driver.start();
  if (parts.system.u_is_zero && right_hand_side.largest)
    parts.iteration->know_residual(*right_hand_side.largest);
  return parts.run(right_hand_side, observer);
}

Outcome PoissonSolver::resume(const Forcing& forcing, const SolverState& state,
                              const Observer& observer) {
  const RightHandSide right_hand_side = parts_->prepare(forcing);
  if (state.number_or("shift_to_faces", 0.0) == parts_->walls.shift_to_faces()) {
    parts_->driver.restore(state);
  } else {
    // The regions had other values on their faces, so the saved u is no more than a good guess.
    copy(state.fields.at("u"), parts_->system.u, parts_->level.tile());
    parts_->system.u_is_zero = false;
    parts_->driver.start(state.iterations);
  }
  parts_->pockets.zero_idle_cells(parts_->system.u);
  return parts_->run(right_hand_side, observer);
}

const Field& PoissonSolver::solution() const {
  if (!parts_->pockets.has_holes()) return parts_->driver.answer();
  parts_->pockets.mark_holes(parts_->driver.answer(), parts_->held.cells(), parts_->system.spare);
  return parts_->system.spare;
}

Field PoissonSolver::residual() {
  Field result = make_unset_field("residual", parts_->level.tile(), 0);
  store_residual(parts_->level, parts_->driver.checked_system(), result);
  return result;
}

Field PoissonSolver::flux(Side lower) {
  return flux_of(parts_->level, parts_->walls, parts_->haloed_iterate(), lower);
}

Flows PoissonSolver::flows() {
  Parts& parts = *parts_;
  return flows_of(parts.level, parts.walls, parts.reaction, parts.haloed_iterate(),
                  parts.wall_parts, parts.regions);
}

std::vector<LevelTime> PoissonSolver::times() const {
  const mpi::Communicator& comm = parts_->level.comm();
  constexpr std::size_t kinds = names(Work{}).size();
  const std::vector<TimedLevel*> levels = parts_->levels();
  std::vector<double> most(levels.size() * kinds);
  for (std::size_t n = 0; n < most.size(); ++n)
    most[n] = levels[n / kinds]->seconds(static_cast<Work>(n % kinds));
  comm.allreduce(most.data(), static_cast<int>(most.size()), MPI_DOUBLE, MPI_MAX);
  std::vector<LevelTime> rows;
  for (std::size_t n = 0; n < most.size(); ++n) {
    if (most[n] == 0) continue;
    const TimedLevel& level = *levels[n / kinds];
    const auto work = static_cast<Work>(n % kinds);
    const auto& [x, y, rank_map] = level.tiles();
    const std::array cells{x.cells(), y.cells()};
    rows.push_back({level.depth(), cells, x.tiles() * y.tiles(), std::string(name(work)),
                    mpi::over_ranks(comm, level.seconds(work))});
  }
  return rows;
}

}  // namespace halolab
