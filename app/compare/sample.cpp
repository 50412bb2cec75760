#include "compare/sample.hpp"

#include "halolab/field/for_each_cell.hpp"
#include "halolab/field/statistics.hpp"

namespace halolab {
namespace {

Field duplicate_field(const std::string& label, const Field& field, int halo) {
  Field fresh = make_field(label, field.tile(), halo);
  copy(field, fresh, field.tile());
  return fresh;
}

void add_activities(const mpi::Communicator& comm, Sample& sample) {
  const Timeline& spent = comm.timeline();
  const double pack = spent.total(Activity::pack);
  const double wait =
      spent.total(Activity::send) + spent.total(Activity::receive) + spent.total(Activity::wait);
  sample.exchanging = mpi::over_ranks(comm, pack + wait);
  sample.compute =
      mpi::over_ranks(comm, spent.total(Activity::compute) + spent.total(Activity::delay));
  sample.mean_delay = mpi::over_ranks(comm, spent.total(Activity::delay)).mean;
  sample.mean_pack = mpi::over_ranks(comm, pack).mean;
  sample.mean_reduce = mpi::over_ranks(comm, spent.total(Activity::reduce)).mean;
}

}  // namespace

Sample take_sample(mpi::Communicator& comm, const TiledProblem& tiled,
                   const SampleOptions& options) {
  std::optional<DeadlockWatch> watch;
  if (options.patience) {
    watch.emplace(comm, *options.patience, DeadlockWatch::Actions{{}, options.suspected});
  }
  std::int64_t exchanges = 0;
  Distribution distribution = tiled.distribution;
  const int halo = distribution.halo = options.choice.halo;
  distribution.exchange.mode = options.choice.mode;
  distribution.exchange.packing = options.choice.packing;
  distribution.exchange.watch = watch ? &*watch : nullptr;
  distribution.exchange.may_hang = !watch;
  distribution.exchange.count = &exchanges;

  const Problem& problem = tiled.problem;
  Equation equation = problem.equation;
  const auto rehalo = [halo](Coefficient& coefficient) {
    if (coefficient.field) coefficient.field = duplicate_field("k", *coefficient.field, halo);
  };
  rehalo(equation.k);
  rehalo(equation.region);
  if (equation.k_y) rehalo(*equation.k_y);
  Forcing forcing = problem.forcing;
  if (equation.regions > 0) forcing.held = duplicate_field("held", forcing.held, halo);
  PoissonSolver solver(comm, distribution, equation, tiled.config.solver,
                       duplicate_field("u", problem.u, halo),
                       duplicate_field("source", problem.source, halo));
  Observer until_deadlock;
  if (watch && comm.waiting() == mpi::Waiting::poll) {
    until_deadlock = [&](const Progress&) { return !watch->found(); };
  }

  Sample sample;
  exchanges = 0;
  finish_kernels();
  if (options.trace != nullptr) options.trace->start_section();
  if (options.trace == nullptr) comm.timeline().start(0);
  sample.solve = mpi::time_once(comm, [&] {
    const Outcome outcome = solver.solve(forcing, problem.guess, until_deadlock);
    finish_kernels();
    comm.timeline().stop();
    sample.status = outcome.status;
    sample.iterations = outcome.iterations;
  });
  add_activities(comm, sample);
  sample.exchanges = comm.reduced(exchanges, MPI_MAX);
  sample.checksum = checksum(comm, solver.solution());
  if (options.trace != nullptr) options.trace->end_section(options.title);
  if (watch) sample.deadlock = watch->finish();
  return sample;
}

}  // namespace halolab
