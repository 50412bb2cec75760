// Problems that have no answer, or not the one that was meant. Their messages are the same on any
// decomposition.
#include <gmock/gmock.h>

#include <cmath>

#include "halolab/error.hpp"
#include "solver/support/direct_solution.hpp"
#include "solver/support/one_rank.hpp"

namespace halolab::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

// Its cells have their indices as their centres.
Case sealed_square() {
  Case problem{.grid = {{16, -0.5, 15.5}, {16, -0.5, 15.5}}, .source = constant(0)};
  problem.boundaries.values.fill({BoundaryType::neumann});
  return problem;
}

std::vector<std::string> warnings_of(const Case& problem) {
  static Random random(21);
  std::vector<std::vector<std::string>> by_method;
  for (const Case& each : iterated_and_direct(problem)) {
    Prepared prepared(world(), each, random_distribution(random, each, world().size()));
    const Outcome outcome = prepared.solve();
    EXPECT_TRUE(outcome.solved() && !outcome.spoilt_by_roundoff);
    by_method.push_back(outcome.warnings);
  }
  EXPECT_EQ(by_method.front(), by_method.back());
  return by_method.front();
}

std::string refusal_of(const Case& problem) {
  try {
    warnings_of(problem);
  } catch (const SharedError& error) {
    return error.what();
  }
  return "not refused";
}

// From column 4 to 11, each in one row, and held at its number.
Case plates(int first_row, int second_row) {
  Case problem = sealed_square();
  problem.held = problem.region = [=](double x, double y) {
    return x < 4 || x > 11 ? 0 : y == first_row ? 1 : y == second_row ? 2 : 0;
  };
  problem.regions = 2;
  return problem;
}

TEST(Contacts, OfRegionsAtDifferentConstantsAreRefusedEvenAcrossAPeriodicSide) {
  EXPECT_THAT(refusal_of(plates(7, 8)),
              StartsWith("region 1, at 1, touches region 2, at 2, in cell i = 4, j = 7"));
  EXPECT_THAT(warnings_of(plates(7, 9)), IsEmpty());
  Case ring = plates(0, 15);
  EXPECT_THAT(warnings_of(ring), IsEmpty());
  ring.boundaries[Side::bottom] = ring.boundaries[Side::top] = {BoundaryType::periodic};
  EXPECT_THAT(refusal_of(ring), HasSubstr("i = 4, j = 15"));
}

TEST(Contacts, OfRegionsThatShareAValueOrAFunctionAreAccepted) {
  Case problem = plates(7, 8);
  for (const Formula& held : {constant(5), Formula([](double x, double y) { return x + y; })}) {
    problem.held = held;
    EXPECT_THAT(warnings_of(problem), IsEmpty());
  }
  problem.held = [](double, double y) { return y; };
  problem.takes_held_on_faces = true;
  EXPECT_THAT(warnings_of(problem), IsEmpty());
}

TEST(Contacts, WithAFiniteFlowOrVaryingValuesAreWarnedOf) {
  Case at_centres = plates(7, 8);
  at_centres.held_at = {HeldAt::centres, HeldAt::centres};
  Case sloping = plates(7, 8);
  sloping.held = [](double x, double y) { return y + x / 100; };
  for (const Case& problem : {at_centres, sloping})
    EXPECT_THAT(warnings_of(problem), ElementsAre(HasSubstr("no flow between the two")));
}

TEST(Contacts, WithADirichletSideAreWarnedOfUnlessTheRegionTakesItsPlace) {
  Case problem = plates(0, 9);
  problem.boundaries[Side::bottom] = {BoundaryType::dirichlet};
  EXPECT_THAT(
      warnings_of(problem),
      ElementsAre(StartsWith("region 1, at 1, touches boundary.bottom, at 0, in cell i = 4")));
  problem.walls[Side::bottom] = constant(1);
  EXPECT_THAT(warnings_of(problem), IsEmpty());

  problem.held = problem.region = [](double, double y) { return y == 0 ? 1 : y == 9 ? 2 : 0; };
  problem.walls[Side::bottom] = {};
  EXPECT_THAT(warnings_of(problem), IsEmpty());
  problem.walls[Side::bottom] = constant(7);
  EXPECT_THAT(warnings_of(problem), ElementsAre(HasSubstr("boundary.bottom, at 7")));
}

// Holes lie along the bottom, as far as this column.
Case with_floor_to(int column) {
  Case problem = sealed_square();
  problem.k = [=](double x, double y) { return y == 0 && x <= column ? 0 : 1; };
  problem.boundaries[Side::top] = {BoundaryType::dirichlet};
  return problem;
}

TEST(UnreachedConditions, AFluxIsRefusedUnlessSomeOfItEnters) {
  Case heated = with_floor_to(7);
  heated.walls[Side::bottom] = [](double x, double) { return x < 8 ? 100 : 0; };
  EXPECT_THAT(refusal_of(heated), StartsWith("boundary.bottom: its value is a flux"));
  heated.walls[Side::bottom] = constant(100);
  EXPECT_THAT(warnings_of(heated), IsEmpty());

  heated.parts = 1;
  heated.faces[Side::bottom] = [](double x, double) {
    return WallFace{{BoundaryType::neumann}, x < 5 ? 1 : 0};
  };
  EXPECT_THAT(refusal_of(heated), StartsWith("part 1: its value is a flux"));
}

TEST(UnreachedConditions, AFluxIntoACellWithoutNeighboursIsRefused) {
  Case heated = with_floor_to(15);
  heated.k = [](double x, double y) { return y > 1 || (x == 3 && y == 0); };
  heated.walls[Side::bottom] = constant(100);
  EXPECT_THAT(refusal_of(heated), StartsWith("boundary.bottom: its value is a flux"));
}

TEST(UnreachedConditions, ASideOrARegionThatHoldsNothingIsWarnedOf) {
  for (const int column : {14, 15}) {
    Case problem = with_floor_to(column);
    problem.boundaries[Side::bottom] = {BoundaryType::robin, 1.0};
    EXPECT_EQ(warnings_of(problem).size(), column == 15 ? 1 : 0);
  }
  Case buried = plates(3, 9);
  buried.k = [](double, double y) { return y > 5; };
  EXPECT_THAT(warnings_of(buried), ElementsAre(StartsWith("region 1: holds no u")));
}

TEST(UnreachedConditions, ASourceThatLiesWhollyInHolesIsWarnedOf) {
  Case problem = with_floor_to(7);
  problem.source = [](double x, double y) { return x < 5 && y == 0; };
  EXPECT_THAT(warnings_of(problem), ElementsAre(StartsWith("equation.source: has no effect")));
  problem.source = [](double, double y) { return y == 0; };
  EXPECT_THAT(warnings_of(problem), IsEmpty());
}

// Sources that add up to this share of their magnitude, in each half of the square.
Case unbalanced_by(double share, RemoveMean remove_mean, bool in_two_chambers = false) {
  Case problem = sealed_square();
  problem.source = [=](double, double y) { return share + (y < 8 ? 1 : -1); };
  if (in_two_chambers) problem.k = [](double x, double) { return x != 6; };
  problem.remove_mean = remove_mean;
  return problem;
}

TEST(Imbalances, OfAWholeProblemAreWarnedOfFromATenthOfAPerCent) {
  EXPECT_THAT(warnings_of(unbalanced_by(9e-4, RemoveMean::automatic)), IsEmpty());
  EXPECT_THAT(warnings_of(unbalanced_by(1.1e-3, RemoveMean::automatic)),
              ElementsAre(AllOf(HasSubstr("0.11%"), HasSubstr("equation.remove_mean"))));
  EXPECT_THAT(warnings_of(unbalanced_by(0.5, RemoveMean::always)), IsEmpty());
  EXPECT_THAT(warnings_of(unbalanced_by(9e-7, RemoveMean::never)), IsEmpty());
  EXPECT_THAT(refusal_of(unbalanced_by(2e-6, RemoveMean::never)), HasSubstr("remove_mean"));
}

TEST(Imbalances, OfAPocketAreRefusedFromAMillionthByACell) {
  EXPECT_THAT(warnings_of(unbalanced_by(9e-7, RemoveMean::automatic, true)), IsEmpty());
  EXPECT_THAT(refusal_of(unbalanced_by(2e-6, RemoveMean::automatic, true)),
              AllOf(HasSubstr("cell i = 0, j = 0 lies in a pocket"), HasSubstr("remove_mean")));
  EXPECT_THAT(warnings_of(unbalanced_by(0.5, RemoveMean::always, true)), IsEmpty());
}

TEST(Imbalances, AreMeasuredAgainstTheFluxThatASourceCancels) {
  for (const bool in_two_chambers : {false, true}) {
    Case problem = unbalanced_by(0, RemoveMean::never, in_two_chambers);
    problem.walls[Side::bottom] = constant(1);
    problem.source = [](double x, double y) { return y == 0 ? -1 + 1e-9 * noise(x, y) : 0; };
    EXPECT_THAT(warnings_of(problem), IsEmpty());
  }
}

TEST(Imbalances, ThatAreRemovedLeaveTheAnswerOfEachPocketsOwnBalance) {
  if (world().size() > 1) GTEST_SKIP();
  for (const SolverOptions& options : iterative_methods()) {
    for (const double share : {0.5, 1e9}) {
      Case problem = unbalanced_by(share, RemoveMean::always, true);
      problem.options = options;
      const Solved solved(problem);
      EXPECT_TRUE(solved.done()) << problem.description();
      EXPECT_LE(DirectSolution(problem).errors_of(solved.u(), solved.solver->flows()).u, 1e-6);
      EXPECT_NEAR(solved.outcome.source_total, 0, 1e-12 * share);
    }
  }
}

}  // namespace
}  // namespace halolab::testing
