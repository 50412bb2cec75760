// The same problems, good and bad, through the input file, C++ and C.
#include "bindings/doors.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "halolab/solver/methods/direct/fourier.hpp"
#include "support/world.hpp"

namespace halolab::testing {
namespace {

// Returns whether the problem was accepted.
bool expect_one_answer(const RandomProblem& problem) {
  const Answer of_file = through_the_file(problem);
  for (const Answer& other : {through_cpp(problem), through_c(problem)}) {
    EXPECT_EQ(other.summary, of_file.summary)
        << input_file_of(problem) << of_file.refusal << other.refusal;
  }
  return of_file.refusal.empty();
}

TEST(Doors, AcceptTheSameProblemsAndGiveTheSameBits) {
  Random random(23);
  const int trials = world().size() == 1 ? 600 : 40;
  int accepted = 0;
  for (int trial = 0; trial < trials; ++trial)
    accepted += expect_one_answer(random_problem(random)) ? 1 : 0;
  EXPECT_GT(accepted, trials / 5);
  EXPECT_LT(accepted, trials - trials / 5);
}

TEST(Doors, AcceptTheSameGradedGridsSpheresAndFacesAndGiveTheSameBits) {
  Random random(25);
  const int trials = world().size() == 1 ? 600 : 60;
  int accepted = 0;
  for (int trial = 0; trial < trials; ++trial) {
    RandomProblem problem = random_problem(random);
    if (trial % 4 == 0) problem = in_layers(random, problem);
    accepted += expect_one_answer(with_metric(random, problem)) ? 1 : 0;
  }
  EXPECT_GT(accepted, trials / 10);
  EXPECT_LT(accepted, trials - trials / 5);
}

TEST(Doors, AcceptTheSameLayersForADirectSolveAndGiveTheSameBits) {
  if (!direct::has_fftw()) GTEST_SKIP();
  Random random(24);
  const int trials = world().size() == 1 ? 200 : 100;
  int accepted = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const RandomProblem problem = in_layers(random, random_problem(random));
    accepted += expect_one_answer(problem) && problem.options.method == Method::direct ? 1 : 0;
  }
  EXPECT_GT(accepted, trials / 10);
}

// A door may call a region or a part by a name of its own.
void expect_no_direct_solve(RandomProblem problem, const std::string& obstacle) {
  EXPECT_TRUE(expect_one_answer(problem)) << obstacle;
  problem.options.method = Method::direct;
  for (const auto door : {through_the_file, through_cpp, through_c}) {
    const std::string refusal = door(problem).refusal;
    EXPECT_THAT(refusal,
                ::testing::ContainsRegex("solver.method: .*, but " + obstacle + "; use \"auto\"$"));
    std::string of_root = refusal;
    world().broadcast(of_root);
    EXPECT_EQ(refusal, of_root);
  }
}

// Only the last rank can see these obstacles.
TEST(Doors, NameWhatIsInTheWayOfADirectSolve) {
  if (!direct::has_fftw()) GTEST_SKIP();
  const Box corner{{11, 12}, {8, 9}};
  const Box top_row{{0, 12}, {8, 9}};
  const RandomWall robin{BoundaryType::robin, {2}};
  expect_no_direct_solve({.regions = {corner}}, "(a region|regions.r0) is in the way");
  expect_no_direct_solve({.parts = {corner}},
                         "(a part of a side|boundary.top.parts.p0) is in the way");
  expect_no_direct_solve({.k = {1, top_row, 0}}, "a layer with k = 0 is in the way");
  expect_no_direct_solve({.k_y = Patched{1, top_row, 0}}, "a layer with k = 0 is in the way");
  expect_no_direct_solve(
      {.k = {1, corner, 2}},
      "equation.coefficient varies along x, and equation.coefficient varies along y");
  expect_no_direct_solve(
      {.k_y = Patched{1, Box{{11, 12}, {0, 9}}, 2}, .c = {0, top_row, 1}},
      "equation.coefficient_y varies along x, and equation.reaction varies along y");
  expect_no_direct_solve({.geometry = Coordinates::axisymmetric, .k = {1, top_row, 2}},
                         "the radius varies along x, and equation.coefficient varies along y");
  expect_no_direct_solve({.walls = {{{{}, robin, {}, robin}}}},
                         "boundary.right is a Robin side, and boundary.top is a Robin side");
  expect_no_direct_solve({.walls = {{{{}, {}, {}, {BoundaryType::robin, {2, corner, 3}}}}}},
                         "the condition varies along boundary.top");
}

TEST(Doors, RefuseADirectSolveOnlyWithoutFftw) {
  const RandomProblem problem{.options = {.method = Method::direct, .max_iterations = 1}};
  EXPECT_EQ(expect_one_answer(problem), direct::has_fftw());
  if (direct::has_fftw()) return;
  EXPECT_THAT(through_c(problem).refusal, ::testing::HasSubstr("needs FFTW"));
}

TEST(Doors, TakeEqualCoefficientsForOne) {
  const RandomProblem isotropic{.k = {2}};
  EXPECT_TRUE(expect_one_answer({.k = {2}, .k_y = Patched{2}}));
  EXPECT_EQ(through_cpp({.k = {2}, .k_y = Patched{2}}).summary, through_cpp(isotropic).summary);
}

TEST(Doors, TakeWidthsAlongOneDirection) { EXPECT_TRUE(expect_one_answer({.x_cells = {12}})); }

TEST(Doors, RefuseCellsTooNarrowForDoubles) {
  EXPECT_FALSE(expect_one_answer({.grid = {{12, 0, 1e-120}, {9, 0, 9}}}));
}

TEST(Doors, RefuseAMissingValueOnlyWhereItIsUsed) {
  const Box corner{{0, 3}, {0, 2}};
  const Patched missing{1, corner, NAN};
  EXPECT_FALSE(expect_one_answer({.f = missing}));
  EXPECT_FALSE(expect_one_answer({.k = missing}));
  EXPECT_TRUE(expect_one_answer({.k = {1, corner, 0}, .k_y = missing, .c = missing, .f = missing}));
  EXPECT_TRUE(
      expect_one_answer({.k = missing, .f = missing, .guess = missing, .regions = {corner}}));
}

}  // namespace
}  // namespace halolab::testing
