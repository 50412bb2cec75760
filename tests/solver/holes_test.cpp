#include "solver/support/holes.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "halolab/error.hpp"
#include "halolab/field/statistics.hpp"
#include "solver/support/direct_solution.hpp"
#include "solver/support/media.hpp"
#include "solver/support/one_rank.hpp"

namespace halolab::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Holes : public OneRank {};

// A ring of holes, cells 4 to 11 across, around a pocket.
double moat(double x, double y) {
  const double from_centre = 16 * std::max(std::abs(x - 0.5), std::abs(y - 0.5));
  return from_centre > 3 && from_centre < 4 ? 0.0 : 1.0;
}

TEST_F(Holes, EveryMethodAgreesWithADirectSolve) {
  Random random(15);
  for (int trial = 0; trial < 25; ++trial) {
    Case problem = random_case(random, 7, 14);
    add_holes(random, problem);
    const DirectSolution exact(problem);
    for (const SolverOptions& options : iterative_methods()) {
      problem.options = options;
      if (options.method == Method::jacobi) problem.options.omega = 0.8;
      const Solved solved(problem);
      EXPECT_TRUE(solved.done()) << problem.description();
      EXPECT_LE(exact.errors_of(solved.u(), solved.solver->flows()).worst(), 1e-6)
          << problem.description();
    }
  }
}

TEST_F(Holes, ThatCutEveryPathLeaveTwoValuesAndNoFlow) {
  const Solved solved(flow_through(
      64, [](double x, double y) { return std::abs(x - 0.3 - y / 3) < 0.05 ? 0 : 1 + y; }));
  EXPECT_EQ(solved.outcome.status, Status::converged);
  EXPECT_FALSE(solved.outcome.spoilt_by_roundoff);
  const HostField u = to_host(solved.u());
  EXPECT_NEAR(u.cells()(10, 32), 1.0, 1e-9);
  EXPECT_TRUE(std::isnan(u.cells()(29, 32)));
  EXPECT_EQ(u.cells()(50, 32), 0.0);
  EXPECT_NEAR(solved.solver->flows().outflow[Side::left], 0.0, 1e-9);
}

TEST_F(Holes, ASmallFlowIsRightBesideALargeStepThatDrivesNone) {
  Case problem = flow_through(32, [](double x, double) { return std::abs(x - 0.5) > 0.05; });
  problem.walls[Side::left] = [](double, double) { return 101325.0; };
  problem.source = [](double, double) { return 1e-9; };
  const Solved solved(problem);
  const Flows flows = solved.solver->flows();
  for (const Side side : {Side::left, Side::right})
    EXPECT_NEAR(flows.outflow[side], 14e-9 / 32, 1e-15);
}

TEST_F(Holes, AKThatUnderflowsMakesThemToo) {
  const Solved solved(
      flow_through(16, [](double x, double y) { return moat(x, y) == 0 ? 1e-315 : 1.0; }));
  EXPECT_EQ(checksum(alone(), solved.u()), checksum(alone(), Solved(flow_through(16, moat)).u()));
}

TEST_F(Holes, APocketWithoutASourceChangesNothing) {
  const auto at_datum = [](const Formula& k) {
    Case problem = flow_through(16, k);
    problem.walls[Side::left] = [](double, double) { return 6001.0; };
    problem.walls[Side::right] = [](double, double) { return 6000.0; };
    return Solved(problem);
  };
  const Solved with_pocket = at_datum(moat);
  const Solved filled = at_datum(
      [](double x, double y) { return std::max(std::abs(x - 0.5), std::abs(y - 0.5)) > 0.25; });
  EXPECT_EQ(with_pocket.outcome.history, filled.outcome.history);
  EXPECT_EQ(with_pocket.outcome.accuracy, filled.outcome.accuracy);
  EXPECT_EQ(to_host(with_pocket.u()).cells()(8, 8), 0.0);
}

TEST_F(Holes, AKThatDoublesCannotHoldOnItsCellsIsRefusedUnlessItIsNegligible) {
  const auto across = [](double width, double uniform_k, const Formula& k = {}) {
    Case problem = flow_through(8, k);
    problem.grid = {{8, 0, width}, {8, 0, width}};
    problem.uniform_k = uniform_k;
    return problem;
  };
  const auto layers = [](double first, double second) {
    return [=](double x, double) { return x < 5e59 ? first : second; };
  };
  for (const Case& problem :
       {across(1e60, 1e-250), across(1e-60, 1e200), across(1e60, 1, layers(1e-160, 1e-170))}) {
    EXPECT_THAT([&] { Solved{problem}; }, ThrowsMessage<SharedError>(HasSubstr("other units")));
  }
  for (const Case& problem : iterated_and_direct(across(1e60, 1e-150)))
    EXPECT_NEAR(Solved(problem).solver->flows().outflow[Side::right], 1e-150, 1e-156);
  EXPECT_TRUE(std::isnan(to_host(Solved(across(1e60, 1, layers(1, 1e-170))).u()).cells()(7, 0)));
}

TEST_F(Holes, TheGuessMayBeNanInThem) {
  Case problem = flow_through(16, moat);
  problem.initial = [](double x, double y) { return moat(x, y) == 0 ? NAN : 1 - x; };
  const Solved solved(problem);
  EXPECT_LE(DirectSolution(problem).errors_of(solved.u(), solved.solver->flows()).worst(), 1e-6);
}

}  // namespace
}  // namespace halolab::testing
