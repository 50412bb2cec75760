#include "solver.hpp"

#include <fmt/format.h>

#include <utility>

#include "halolab/mpi/agree.hpp"
#include "halolab/problem/findings.hpp"

namespace halolab::bindings {
namespace {

AnyArray doubles_for(const Box& box, const char* name, const halolab_array* given) {
  return blamed_on(name, [&] {
    AnyArray array = checked(given);
    require_doubles(array, box);
    return array;
  });
}

std::string warning_about(const Config& config, const Outcome& outcome) {
  if (outcome.status == Status::not_converged || outcome.status == Status::diverged) {
    return fmt::format("the solve ended as {} after {} iterations, with {}", name(outcome.status),
                       outcome.iterations, accuracy_text(outcome.accuracy));
  }
  return fmt::format("{}", fmt::join(warnings_about(config, outcome), "\n"));
}

Report report_of(const Config& config, const Outcome& outcome, Method method, const Flows& flows) {
  Report report{outcome.status,
                {{"iterations", static_cast<double>(outcome.iterations)},
                 {"residual.max", outcome.history.back().residual},
                 {"accuracy.u", outcome.accuracy.u},
                 {"accuracy.flow", outcome.accuracy.flow},
                 {"source_total", outcome.source_total},
                 {"mean_removed", outcome.mean_removed},
                 {"reaction_total", flows.reaction_total}},
                {{"status", std::string(name(outcome.status))},
                 {"method", std::string(name(method))},
                 {"warning", warning_about(config, outcome)}}};
  for (const Side side : edges)
    report.numbers[fmt::format("outflow.{}", name(side))] = flows.outflow[side];
  for (const auto& [feature, flow] : named_flows(config, flows))
    report.numbers["flows." + feature] = flow;
  return report;
}

}  // namespace

Solver::Solver(const Input& input) : input_(input) { set_up(input); }

void Solver::update(const Input& changes) {
  require_idle();
  Input changed = input_;
  changed.set_all(changes);
  input_.comm().any(!changes.has_only_forcing()) ? set_up(changed) : change_forcing(changed);
  input_ = std::move(changed);
  report_.reset();
}

// Here and in change_forcing, nothing changes until all that can throw is done.
void Solver::set_up(const Input& input) {
  const mpi::Communicator& comm = input.comm();
  Config config = input.config();
  Distribution distribution = distribute(comm, config);
  Problem problem = build_problem(comm, config, distribution, input.arrays());
  solver_ = std::make_unique<PoissonSolver>(comm, distribution, problem.equation, config.solver,
                                            std::move(problem.u), std::move(problem.source));
  config_ = std::move(config);
  distribution_ = std::move(distribution);
  forcing_ = std::move(problem.forcing);
  regions_ = problem.equation.region;
  in_guess_ = problem.in_guess;
}

void Solver::change_forcing(const Input& input) {
  Config config = input.config();
  forcing_ = build_forcing(input.comm(), config, distribution_, input.arrays());
  config_ = std::move(config);
}

void Solver::require_idle() const {
  if (in_stop_) throw Error(Fault::input, "the solver is in the middle of a solve");
}

const Report& Solver::solve(const halolab_array* f, const halolab_array* guess,
                            const halolab_array* u) {
  require_idle();
  const mpi::Communicator& comm = input_.comm();
  report_.reset();
  GivenArrays given;
  mpi::agree(comm, [&] {
    given.by_name = {{"f", doubles_for(tile(), "f", f)}, {"u", doubles_for(tile(), "u", u)}};
    if (guess != nullptr)
      given.by_name.emplace("the guess", doubles_for(tile(), "the guess", guess));
  });
  const auto named = [](const char* name) { return FieldInput{StoredArray{{}, name}, name}; };
  const FieldBuilder builder{comm, config_, distribution_.decomposition, given};
  const bool has_guess = comm.any(guess != nullptr);
  builder.refill(solver_->source(), named("f"), Allowed::finite, regions_);
  builder.refill(solver_->guess(), guess != nullptr ? named("the guess") : FieldInput{}, in_guess_,
                 regions_);

  const Outcome outcome =
      solver_->solve(forcing_, has_guess ? Guess::given : Guess::zero, [&](const Progress&) {
        in_stop_ = true;
        const bool wanted = std::function(stop)();  // a copy, since it may replace itself
        in_stop_ = false;
        return !comm.any(wanted);
      });
  write_box(solver_->solution(), tile(), given.by_name.at("u"));
  return report_.emplace(report_of(config_, outcome, solver_->method(), solver_->flows()));
}

const Report& Solver::report() const {
  if (!report_) throw Error(Fault::input, "there is no solve to ask about");
  return *report_;
}

void Solver::write_fluxes(const halolab_array* x, const halolab_array* y) {
  report();
  const auto write = [&](Side lower, const char* name, const halolab_array* given) {
    Box faces = tile();
    ++(lower == Side::left ? faces.x : faces.y).end;
    const Field flux = solver_->flux(lower);
    mpi::agree(input_.comm(), [&] { write_box(flux, faces, doubles_for(faces, name, given)); });
  };
  write(Side::left, "the flux along x", x);
  write(Side::bottom, "the flux along y", y);
}

}  // namespace halolab::bindings
