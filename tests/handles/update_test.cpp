// What Solver::update asks of Kokkos and of MPI, and what it leaves when it fails.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include <cmath>
#include <new>

#include "halolab/field/field.hpp"
#include "halolab/halolab.hpp"
#include "handles/ledger.hpp"
#include "support/arrays.hpp"
#include "support/kokkos_events.hpp"
#include "support/world.hpp"

namespace halolab {
namespace {

using testing::array_of;
using testing::cells_that_differ;
using testing::KokkosEvents;
using testing::world;

// A heavy drop that sinks and spreads.
Model drop_at(const Domain& domain, int step) {
  return {.coefficient = array_of(domain, 0, [&](int i, int j) {
            return std::hypot(i - 150, j - 190 + 7 * step) < 50 + step ? 1e-3 : 1.0;
          })};
}

Array answer_of(Solver& solver, const Domain& domain) {
  const Array u = domain.make_array();
  const Array f = array_of(domain, 0, [](int i, int j) { return (i * 7 + j * 3) % 11 - 4.0; });
  EXPECT_TRUE(solver.solve(f, u).solved());
  return u;
}

void expect_bits_of_new_solver(Solver& solver, const Domain& domain, const Model& model) {
  Solver fresh(domain, model);
  EXPECT_EQ(cells_that_differ(answer_of(solver, domain), answer_of(fresh, domain), 0), 0);
}

class Update : public ::testing::Test {
 protected:
  const Domain domain_{world().get(), {{384}, {320}}};
};

// What is left are short lists, and small levels that move to other ranks. Neither grows with the
// area, while a set-up takes 15 fields or more.
TEST_F(Update, TakesNoLargeArrayAndNoCommunicatorFromTheSecondOn) {
  const Domain large(world().get(), {{768}, {640}});
  Solver solver(large, drop_at(large, 0));
  solver.update(drop_at(large, 1));
  for (int step = 2; step < 6; ++step) {
    const Model model = drop_at(large, step);
    const int communicators = testing::handles_created().communicators;
    {
      const KokkosEvents events;
      solver.update(model);
      EXPECT_LT(KokkosEvents::total(events.allocated), 8 * large.tile().cells())
          << ::testing::PrintToString(events.allocated);
    }
    EXPECT_EQ(testing::handles_created().communicators, communicators);
    expect_bits_of_new_solver(solver, large, model);
  }
}

TEST_F(Update, HoldsLessThanANewSolverBesideTheOldWould) {
  if (!on_host) GTEST_SKIP() << "the host keeps its copies of the levels too, in another memory";
  const KokkosEvents events;
  Solver solver(domain_, drop_at(domain_, 0));
  const std::int64_t of_both = events.held + events.most_held;
  for (int step = 1; step < 12; ++step) solver.update(drop_at(domain_, step));
  EXPECT_LT(events.most_held, of_both);
}

TEST_F(Update, GivesBackWhatAnotherMethodDoesNotNeed) {
  const KokkosEvents events;
  Solver solver(domain_, 2.0);
  const std::int64_t at_first = events.held;
  for (int step = 0; step < 3; ++step) solver.update(drop_at(domain_, step));
  const std::int64_t with_aggregation = events.held;
  solver.update({.coefficient = 2.0});
  // The last k outlives the update, and stays as a spare.
  EXPECT_LT(events.held - at_first, (with_aggregation - at_first) / 4);
}

TEST_F(Update, KeepsSolversApart) {
  Solver one(domain_, drop_at(domain_, 0));
  Solver other(domain_, drop_at(domain_, 9));
  for (int step = 1; step < 4; ++step) {
    one.update(drop_at(domain_, step));
    other.update(drop_at(domain_, 9 - step));
  }
  expect_bits_of_new_solver(one, domain_, drop_at(domain_, 3));
  expect_bits_of_new_solver(other, domain_, drop_at(domain_, 6));
}

TEST_F(Update, ThatIsRefusedLeavesTheModelAndTheLastSolve) {
  Solver solver(domain_, drop_at(domain_, 0));
  solver.update(drop_at(domain_, 1));
  answer_of(solver, domain_);
  const Array flux = solver.fluxes().x;
  for (const double k : {-1.0, 0.0, 1e300}) {
    const Model wrong{.coefficient = array_of(domain_, 0, [&](int, int) { return k; })};
    EXPECT_THROW(solver.update(wrong), SharedError) << k;
    EXPECT_EQ(cells_that_differ(solver.fluxes().x, flux, 0), 0) << k;
  }
  expect_bits_of_new_solver(solver, domain_, drop_at(domain_, 1));
}

TEST_F(Update, ThatRunsOutOfMemoryLeavesTheModel) {
  const Domain alone(MPI_COMM_SELF, domain_.grid());
  Solver solver(alone, drop_at(alone, 0));
  {
    KokkosEvents events;
    events.fail_after = "halolab::field::coupling";
    EXPECT_THROW(solver.update(drop_at(alone, 1)), std::bad_alloc);
  }
  EXPECT_THAT([&] { solver.flows(); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("the last update failed")));
  expect_bits_of_new_solver(solver, alone, drop_at(alone, 0));
}

// Thin layers of great contrast merge slowly, so their coarse levels stay on more ranks.
Model layers_at(const Domain& domain, int step) {
  return {.coefficient = array_of(domain, 0, [&](int i, int j) {
            return (i + step) % 2 == 0 || j % 32 == 0 ? 1e-6 : 1.0;
          })};
}

class UpdateInMode : public ::testing::TestWithParam<Mode> {
 protected:
  Solver solver_of(const Model& model) const { return {domain_, model, {}, GetParam()}; }

  const Domain domain_{world().get(), {{384, 0.0, 12.0}, {32}}};
};

TEST_P(UpdateInMode, MakesNoCommunicatorOnceItHasMetTheCoarseTiles) {
  const auto model_at = [&](int step) {
    Model model = step % 2 == 0 ? drop_at(domain_, 22) : layers_at(domain_, 0);
    model.reaction = 1e-9 * step;  // which is too weak to change an aggregate
    return model;
  };
  const testing::HandleCounts before = testing::handles_alive();
  {
    Solver solver = solver_of(model_at(0));
    const int at_first = testing::handles_created().communicators;
    solver.update(model_at(1));
    if (on_host && world().size() == 4) {
      EXPECT_TRUE(world().any(testing::handles_created().communicators > at_first))
          << "the layers should put a level on other ranks than the drop does";
    }
    for (int step = 2; step < 4; ++step) {
      const int communicators = testing::handles_created().communicators;
      solver.update(model_at(step));
      EXPECT_EQ(testing::handles_created().communicators, communicators) << step;
      expect_bits_of_new_solver(solver, domain_, model_at(step));
    }
  }
  EXPECT_EQ(testing::handles_alive(), before);
}

TEST_P(UpdateInMode, ThatRunsOutOfMemoryLeavesTheModel) {
#ifdef __SANITIZE_ADDRESS__
  const __lsan::ScopedDisabler abandons_windows;  // since freeing them after an error could hang
#endif
  Solver solver = solver_of(layers_at(domain_, 0));
  {
    KokkosEvents events;
    events.fail_after = "halolab::field::coupling";
    EXPECT_ANY_THROW(solver.update(layers_at(domain_, 1)));
  }
  expect_bits_of_new_solver(solver, domain_, layers_at(domain_, 0));
}

INSTANTIATE_TEST_SUITE_P(Collective, UpdateInMode,
                         ::testing::Values(Mode::neighbor, Mode::rma, Mode::shared));

}  // namespace
}  // namespace halolab
