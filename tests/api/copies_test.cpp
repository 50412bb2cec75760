// The bytes that travel between a GPU and its host.
#include <gtest/gtest.h>

#include <cmath>

#include "halolab/field/field.hpp"
#include "halolab/halolab.hpp"
#include "halolab/solver/methods/direct/fourier.hpp"
#include "support/arrays.hpp"
#include "support/kokkos_events.hpp"
#include "support/world.hpp"

namespace halolab {
namespace {

using testing::array_of;
using testing::KokkosEvents;

class DeepCopies : public ::testing::Test {
 protected:
  void SetUp() override {
    if (on_host) GTEST_SKIP() << "a CPU has one memory";
  }

  double in_fields(std::int64_t bytes) const {
    return static_cast<double>(bytes) / static_cast<double>(8 * domain_.tile().cells());
  }
  double fields_in(const KokkosEvents& events) const {
    return in_fields(KokkosEvents::total(events.copied_from));
  }

  const Domain domain_{testing::world().get(), {{512}, {512}}};
  const Array k_ = array_of(domain_, 0, [](int i, int j) { return 1.0 + (i * j) % 3; });
  const Array f_ = array_of(domain_, 0, [](int, int) { return 1.0; });
  const Array u_ = domain_.make_array();
  // Plain CG leaves out aggregation, which makes its levels on the host.
  const SolverOptions plain_cg_{
      .method = Method::cg, .preconditioner = Preconditioner::none, .max_iterations = 2};
};

TEST_F(DeepCopies, OfAProblemWithoutRegionsAreOnlyItsRims) {
  const KokkosEvents events;
  Solver solver(domain_, {.coefficient = k_, .coefficient_y = k_}, plain_cg_);
  solver.update({.coefficient = k_});
  EXPECT_EQ(solver.solve(f_, u_).iterations, 2);
  EXPECT_LT(fields_in(events), 0.25) << ::testing::PrintToString(events.copied_from);
}

TEST_F(DeepCopies, OfRegionsAndKAreMadeOnceAndNotByASolve) {
  const Model model{.coefficient = k_, .regions = array_of(domain_, 0, [](int i, int j) {
                                         return std::hypot(i - 250, j - 250) < 30 ? 1.0 : 0.0;
                                       })};
  KokkosEvents events;
  Solver solver(domain_, model, plain_cg_);
  // Aggregation finds the pockets, from the couplings.
  const std::int64_t of_inputs = events.copied_from["halolab::array::packed cells"] +
                                 events.copied_from["halolab::field::coefficient"] +
                                 events.copied_from["halolab::field::regions"];
  EXPECT_NEAR(in_fields(of_inputs), 2, 0.1);

  events.copied_from.clear();
  EXPECT_EQ(solver.solve(f_, u_, {}, 1.0, {{.x = 0.1, .y = 0.1, .strength = 1}}).iterations, 2);
  EXPECT_LT(fields_in(events), 0.25) << ::testing::PrintToString(events.copied_from);
}

TEST_F(DeepCopies, OfADirectSolveAreTheSourceAndTheAnswer) {
  if (!direct::has_fftw()) GTEST_SKIP();
  Solver solver(domain_, 1.0, {.method = Method::direct});
  const KokkosEvents events;
  const Outcome outcome = solver.solve(f_, u_);
  EXPECT_TRUE(outcome.solved());
  EXPECT_LT(fields_in(events), 2.6 * static_cast<double>(outcome.iterations));
}

}  // namespace
}  // namespace halolab
