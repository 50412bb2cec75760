#include "compare/sample.hpp"

#include <utility>

#include "halolab/field/for_each_cell.hpp"
#include "halolab/field/statistics.hpp"

namespace halolab {
namespace {

// A solve spoils the source and u, and these fields must have the solver's halo.
Problem copy_with_halo(Problem problem, int halo) {
  const auto duplicate = [halo](const char* label, Field& field) {
    const Field original = std::exchange(field, make_field(label, field.tile(), halo));
    copy(original, field, field.tile());
  };
  Equation& equation = problem.equation;
  if (equation.k.field) duplicate("k", *equation.k.field);
  if (equation.k_y && equation.k_y->field) duplicate("k_y", *equation.k_y->field);
  if (equation.region.field) {
    duplicate("regions", *equation.region.field);
    duplicate("held", problem.forcing.held);
  }
  duplicate("u", problem.u);
  duplicate("source", problem.source);
  return problem;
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
  distribution.halo = options.choice.halo;
  distribution.exchange.mode = options.choice.mode;
  distribution.exchange.packing = options.choice.packing;
  distribution.exchange.watch = watch ? &*watch : nullptr;
  distribution.exchange.may_hang = !watch;
  distribution.exchange.count = &exchanges;

  Session session(comm, distribution, copy_with_halo(tiled.problem, distribution.halo),
                  tiled.config.solver);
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
    const Outcome outcome = session.solve(until_deadlock);
    finish_kernels();
    comm.timeline().stop();
    sample.status = outcome.status;
    sample.iterations = outcome.iterations;
  });
  add_activities(comm, sample);
  sample.exchanges = comm.reduced(exchanges, MPI_MAX);
  sample.checksum = checksum(comm, session.last_solve().solution());
  if (options.trace != nullptr) options.trace->end_section(options.title);
  if (watch) sample.deadlock = watch->finish();
  return sample;
}

}  // namespace halolab
