#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "exchange/support/marked_field.hpp"
#include "halolab/exchange/deadlock/watch.hpp"
#include "halolab/mesh/tiling.hpp"
#include "halolab/solver/methods/direct/fourier.hpp"
#include "halolab/solver/solver.hpp"
#include "handles/ledger.hpp"
#include "support/world.hpp"

namespace halolab {
namespace {

using testing::HandleCounts;
using testing::handles_alive;
using testing::handles_created;
using testing::world;

TEST(Ledger, SeesWhatTheLibraryCreatesAndFrees) {
  const HandleCounts before = handles_alive();
  {
    const mpi::Datatype type = mpi::subarray({{0, 4}, {0, 4}}, {{1, 2}, {0, 4}});
    const mpi::Communicator comm(world().get());
    // A communicator brings one datatype, and an operation for each of its own two reductions.
    EXPECT_EQ(handles_alive(),
              (HandleCounts{before.datatypes + 2, before.communicators + 1, before.others + 2}));
  }
  EXPECT_EQ(handles_alive(), before);
}

constexpr int iterations = 3;

// Wide enough for several levels, of which the last are gathered onto fewer ranks.
Distribution distribution_for(const ExchangeOptions& exchange) {
  constexpr int side = 72;
  const Tiling tiling = tilings(side, side, world().size(), false, false).front();
  return {{Partition::even(side, tiling.px, false), Partition::even(side, tiling.py, false)},
          2,
          exchange};
}

Field uniform_field(const Distribution& distribution, double value) {
  const Box tile = distribution.decomposition.tile(world().rank());
  Field field = make_field("uniform", tile, distribution.halo);
  fill(field, tile, value);
  return field;
}

void expect_no_handles_after_first_iteration(Method method, const ExchangeOptions& exchange) {
  const Distribution distribution = distribution_for(exchange);
  Equation equation;
  equation.grid = {{distribution.decomposition.x.cells()}, {distribution.decomposition.y.cells()}};
  if (method == Method::cg) equation.k.field = uniform_field(distribution, 1.0 + world().rank());
  SolverOptions options;
  options.method = method;
  options.tolerance = 0.0;
  options.max_iterations = iterations;
  options.check_every = 1;
  PoissonSolver solver(world(), distribution, equation,
                       accept_equation(world(), distribution, equation, options),
                       uniform_field(distribution, 0.0), uniform_field(distribution, 1.0));

  std::optional<HandleCounts> after_first;
  const Outcome outcome = solver.solve({}, Guess::zero, [&](const Progress& progress) {
    if (progress.iterations == 1) after_first = handles_created();
    return true;
  });
  EXPECT_EQ(outcome.iterations, iterations);
  ASSERT_TRUE(after_first);
  EXPECT_EQ(handles_created().datatypes, after_first->datatypes);
  EXPECT_EQ(handles_created().communicators, after_first->communicators);
}

class HandlesOfASolve : public ::testing::TestWithParam<Method> {};

TEST_P(HandlesOfASolve, AreMadeByTheFirstIterationAndAllFreed) {
  if (GetParam() == Method::direct && !direct::has_fftw()) GTEST_SKIP();
  for (const Mode mode : all_modes()) {
    for (const Packing packing : {Packing::datatype, Packing::buffer}) {
      SCOPED_TRACE(std::string(name(mode)) + " " + std::string(name(packing)));
      const HandleCounts before = handles_alive();
      {
        // Polling under a watch also carries the unsafe modes past their deadlocks.
        const mpi::Waiting usual = world().waiting();
        if (!is_safe(mode)) world().set_waiting(mpi::Waiting::poll);
        DeadlockWatch watch(world(), 0.01, {});
        expect_no_handles_after_first_iteration(
            GetParam(), {.mode = mode, .packing = packing, .watch = &watch});
        watch.finish();
        world().set_waiting(usual);
      }
      EXPECT_EQ(handles_alive(), before);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Methods, HandlesOfASolve,
                         ::testing::Values(Method::jacobi, Method::sor, Method::multigrid,
                                           Method::cg, Method::direct),
                         [](const auto& test) { return std::string(name(test.param)); });

}  // namespace
}  // namespace halolab
