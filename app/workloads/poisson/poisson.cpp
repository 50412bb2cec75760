#include "workloads/poisson/poisson.hpp"

#include <fmt/core.h>

#include <utility>

#include "halolab/exchange/field_exchanger.hpp"
#include "halolab/field/statistics.hpp"
#include "halolab/from_input/build_problem.hpp"
#include "halolab/io/input_data.hpp"
#include "halolab/io/sibling.hpp"
#include "halolab/solver/cost.hpp"
#include "halolab/solver/model/separability.hpp"
#include "workloads/poisson/sampled_input.hpp"

namespace halolab::app {
namespace {

bool may_have_checkpoint(const Config& config) {
  const std::filesystem::path& file = config.checkpoint.file;
  std::error_code absent;
  return !file.empty() && (exists(file, absent) || !io::siblings_of(file).empty());
}

// A solve spoils the source and u, and these fields must have the solver's halo.
Problem copy_with_halo(Problem problem, int halo) {
  const auto duplicate = [halo](const char* label, Field& field) {
    const Field original = std::exchange(field, make_field(label, field.tile(), halo));
    copy(original, field, field.tile());
  };
  Equation& equation = problem.equation;
  for (const Side side : equation.sides_with_own_k()) {
    if (auto& k = equation.k_across(side).field) duplicate("k", *k);
  }
  if (equation.region.field) {
    duplicate("regions", *equation.region.field);
    duplicate("held", problem.forcing.held);
  }
  if (problem.u.data() != nullptr) duplicate("u", problem.u);
  duplicate("source", problem.source);
  return problem;
}

class PoissonTrial final : public Trial {
 public:
  PoissonTrial(const mpi::Communicator& comm, const Distribution& distribution, Problem&& problem,
               const SolverOptions& options, Ghosts ghosts)
      : comm_(comm),
        exchanger_(comm, distribution.decomposition, distribution.halo, ghosts,
                   distribution.exchange),
        accepted_(accept_equation(comm, distribution, problem.equation, options)),
        session_(comm, distribution, std::move(problem), accepted_) {}

  void iterate(const std::function<bool()>& stop_wanted) override {
    const Observer carry_on = [&](const Progress&) { return !comm_.any(stop_wanted()); };
    outcome_ = session_.solve(stop_wanted ? carry_on : Observer());
  }
  Ending ending() override {
    return {outcome_.status, outcome_.iterations,
            checksum(comm_, session_.last_solve().solution())};
  }
  void exchange() override { exchanger_.exchange(session_.solver().guess()); }

 private:
  const mpi::Communicator& comm_;
  FieldExchanger exchanger_;  // like that of the finest level, which reads clocks around its own
  Acceptance accepted_;
  Session session_;
  Outcome outcome_;
};

}  // namespace

Poisson::Poisson(Config input) : Workload(std::move(input)), method_(config().method()) {
  require_one_halo(config());
}

std::unique_ptr<const Workload> Poisson::foreseen(Config input) {
  auto poisson = std::make_unique<Poisson>(std::move(input));
  poisson->foresee_method();
  poisson->foresee_texture();
  return poisson;
}

void Poisson::foresee_method() {
  const bool is_automatic = config().solver.method == Method::automatic;
  if (!is_automatic && !method_.separates) return;
  const MethodSpec at_best = validated_method(config().solver, sampled_outline(config()));
  const bool is_in_doubt = at_best.separates && obstacle_to_separation(config().outline());
  if (is_in_doubt) {
    assumption_ = fmt::format(
        "Only the values of all cells can tell whether this problem is separable.\n"
        "The plan assumes that it is{}.",
        is_automatic ? std::string(" not. If it is, the run solves it directly, on these tiles")
                     : fmt::format(", along {}. If it is not separable, the run is refused",
                                   name(*at_best.separates)));
  }
  if (!is_in_doubt || !is_automatic) method_ = at_best;
}

// A job can be planned before its data are there.
void Poisson::foresee_texture() {
  if (config().kind() == OperatorKind::uniform || method_.separates) return;
  try {
    texture_ = sampled_texture(config());
  } catch (const Error& error) {
    texture_.emplace();
    if (!method_.uses_aggregation) return;
    if (!assumption_.empty()) assumption_ += '\n';
    assumption_ += fmt::format(
        "The plan assumes a smooth k, the same along x and y, and no holes. Otherwise the run may "
        "take\nnearly three times the memory. The values are unknown: {}",
        error.what());
  }
}

Decomposition Poisson::decompose(const TileRequest& asked, int ranks, const Nodes& nodes) const {
  return Workload::decompose(suited_to(laid_out_for_, config().grid, ranks, asked), ranks, nodes);
}

int Poisson::halo(const Decomposition& tiles, const ModeSpec& mode,
                  std::optional<int> asked) const {
  return choose_halo(tiles, laid_out_for_, mode, asked);
}

Pattern Poisson::pattern(const Distribution& distribution) const {
  const auto& [tiles, halo, exchange] = distribution;
  return pattern_for(tiles, halo, method_.ghosts_at(halo), exchange);
}

Footprint Poisson::memory(const RunShape& shape, int rank) const {
  const bool reads_checkpoint = shape.restarts && may_have_checkpoint(config());
  return run_footprint(config(), method_,
                       {shape.decomposition, shape.halo, shape.threads, reads_checkpoint, texture_},
                       rank);
}

IterationWork Poisson::work(const Distribution& distribution) const {
  const Config& input = config();
  IterationWork work = work_of_iteration(
      method_, input.solver,
      finest_geometry(input.grid, input.boundaries, input.may_be_held_elsewhere()), distribution,
      sample_couplings(input.outline(), input.grid.box(), texture_.value_or(Texture{})));
  // A varying k brings two more fields, and a division.
  const double price = input.kind() == OperatorKind::uniform || method_.separates ? 1.0 : 2.0;
  for (LevelWork& level : work.levels) {
    level.passes *= price;
    level.updates *= price;
  }
  return work;
}

// Multigrid takes 2 cycles on a smooth source, and 6 on a rough one. CG takes about 9 iterations on
// layers, and its set-up another.
std::optional<Workload::Rival> Poisson::rival() const {
  if (!method_.separates || has_fixed_count(config().solver)) return std::nullopt;
  Config iterative = config();
  const Method method = iterative.solver.method = best_iterative_method(iterative.outline());
  iterative.solver.preconditioner = Preconditioner::multigrid;
  return Rival{.workload = std::make_unique<Poisson>(std::move(iterative)),
               .setting = "solver.method=" + std::string(name(method)),
               .iterations = method == Method::multigrid ? 4.0 : 10.0,
               .own_iterations = 1};
}

// Unless the input names a method, a fixed number of Jacobi sweeps stands in for its solve.
Workload::StandIn Poisson::stand_in(std::optional<std::int64_t> iterations) const {
  Config timed = config();
  const bool names_method = timed.solver.method != Method::automatic;
  if (!names_method) timed.solver.method = Method::jacobi;
  if (!names_method || iterations) {
    timed.solver.tolerance = timed.solver.absolute_tolerance = 0.0;
    timed.solver.max_iterations = iterations.value_or(usual_timed_iterations);
  }
  timed.output = {};  // nothing is written, so nothing needs room
  return {std::make_unique<Poisson>(std::move(timed)), "solver.method=" + std::string(label())};
}

MakeTrial Poisson::read_for_trials(const mpi::Communicator& comm,
                                   const Distribution& widest) const {
  Problem read = build_problem(comm, config(), widest, datasets());
  // A trial works on copies of its fields.
  require_memory_for(read, method_, comm, config(), widest, /*fields_held=*/0);
  return [&comm, options = config().solver, method = method_,
          problem = std::move(read)](const Distribution& tried) {
    return std::make_unique<PoissonTrial>(comm, tried, copy_with_halo(problem, tried.halo), options,
                                          method.ghosts_at(tried.halo));
  };
}

Footprint Poisson::memory_for_trials(const Box& tile, int halo) const {
  return Footprint::of_fields(stored_values(tile, halo), 2 + coefficient_fields(config()));
}

}  // namespace halolab::app
