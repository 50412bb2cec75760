// When the direct solver may run, and when "auto" takes it.
#include <cmath>

#include "halolab/error.hpp"
#include "halolab/solver/model/separability.hpp"
#include "solver/support/features.hpp"
#include "solver/support/one_rank.hpp"
#include "solver/support/reshaping.hpp"
#include "solver/support/separable_case.hpp"

namespace halolab::testing {
namespace {

class Separability : public WithFftw {};

// Changes k, k_y or c by one rounding, in a cell or from there to a corner of the grid.
void disturb(Random& random, const Decomposition& tiles, Case& problem) {
  const Box tile = tiles.tile(random.between(0, tiles.ranks() - 1));
  const double from_x = problem.grid.x.centre(random.coin() ? tile.x.begin : tile.x.end - 1);
  const double from_y = problem.grid.y.centre(random.coin() ? tile.y.begin : tile.y.end - 1);
  Formula& term = *random.one_of(std::array{&problem.k, &problem.k_y, &problem.c});
  term = [=, usual = term ? term : constant(2), one_cell = random.coin()](double x, double y) {
    const bool is_hit = one_cell ? x == from_x && y == from_y : x >= from_x && y >= from_y;
    return is_hit ? std::nextafter(std::max(usual(x, y), 1e-9), INFINITY) : usual(x, y);
  };
}

bool is_accepted(const Case& problem, const Distribution& distribution) try {
  return Prepared(world(), problem, distribution).solver->method() == Method::direct;
} catch (const SharedError&) {
  return false;
}

// A change may begin exactly at the edge of a tile, where no rank sees it alone.
TEST_F(Separability, IsFoundFromTheCellsOnAnyTiles) {
  Random random(41 + world().size());
  const int trials = world().size() == 1 ? 300 : 40;
  int separable = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const Lines lines{random.one_of(both_directions), random.between(8, 12), random.between(8, 12)};
    Case problem = separable_case(random, lines, random_boundaries(random));
    const Distribution distribution = random_distribution(random, problem, world().size());
    if (trial % 4 > 1) disturb(random, distribution.decomposition, problem);
    if (trial % 8 == 0) add_features(random, {}, problem);
    if (trial % 8 == 1) grade(random, lines.along, 10, problem);
    if (trial % 8 == 5) put_k_on_faces(random, problem);
    const bool expected = is_separable(problem);
    EXPECT_EQ(is_accepted(problem, distribution), expected) << problem.description();
    separable += expected ? 1 : 0;
  }
  EXPECT_GT(separable, trials / 8);
  EXPECT_LT(separable, trials - trials / 8);
}

TEST(ObstacleToSeparation, NamesTheGradingTheSphereOrTheFaces) {
  const Axis graded = Axis::between({0, 1, 3, 7});
  Outline outline = Case{.grid = {{4}, {4}}}.outline();
  outline.grid.x = graded;
  EXPECT_EQ(obstacle_to_separation(outline), std::nullopt);
  outline.grid.y = graded;
  EXPECT_EQ(obstacle_to_separation(outline),
            "the cells are graded along x, and the cells are graded along y");
  outline.coordinates = Coordinates::spherical;
  EXPECT_EQ(obstacle_to_separation(outline),
            "the cells are graded along x, and the circles of latitude vary along y");
  outline.grid.x = {4};
  EXPECT_EQ(obstacle_to_separation(outline), std::nullopt);
  outline.k_on_faces.y = {.is_field = true};
  EXPECT_EQ(obstacle_to_separation(outline, Along::x),
            "equation.face_coefficient_y varies along x");
}

// The direction of the transform, or the name of an iterative method.
std::string_view automatic_choice(const Outline& outline) {
  const MethodSpec method = choose_method({}, outline);
  return method.separates ? name(*method.separates) : name(method.name);
}

TEST(AutomaticChoice, IsADirectSolveWhereThatClearlyWins) {
  const auto expect_choice = [](const Outline& outline, std::string_view at_best,
                                std::string_view iterative) {
    const bool may_be_direct = on_host && direct::has_fftw();
    EXPECT_EQ(automatic_choice(outline), may_be_direct ? at_best : iterative);
  };
  const auto uniform = [](int nx, int ny) { return Case{.grid = {{nx}, {ny}}}.outline(); };
  expect_choice(uniform(4096, 4096), "x", "multigrid");
  expect_choice(uniform(4093, 4096), "y", "multigrid");
  expect_choice(uniform(4093, 4093), "multigrid", "multigrid");

  for (const int cells : {4096, 4093}) {
    Outline layers = uniform(cells, cells);
    layers.k = {.is_field = true, .may_vary = {.x = false, .y = true}};
    expect_choice(layers, "x", "cg");
    layers.k.may_vary = {.x = true, .y = false};
    expect_choice(layers, "y", "cg");
    layers.k.may_vary.y = true;
    expect_choice(layers, "cg", "cg");

    Outline revolved = uniform(cells, cells);
    revolved.coordinates = Coordinates::axisymmetric;
    expect_choice(revolved, "y", "cg");
  }
}

TEST(AutomaticChoice, IteratesOnALongStripAndForAFixedCount) {
  for (const Grid& strip : {Grid{{1'000'000}, {64}}, Grid{{64}, {1'000'000}}}) {
    Outline outline = Case{.grid = strip}.outline();
    EXPECT_EQ(automatic_choice(outline), "multigrid");
    outline.k = {.is_field = true, .may_vary = {.x = false, .y = true}};
    EXPECT_EQ(automatic_choice(outline), "cg");
    EXPECT_FALSE(may_solve_directly({}, strip));
    EXPECT_TRUE(may_solve_directly({.method = Method::direct}, strip));
  }
  const Outline square = Case{.grid = {{4096}, {4096}}}.outline();
  EXPECT_EQ(choose_method({.tolerance = 0}, square).name, Method::multigrid);
}

TEST(DirectMethod, IsRefusedWhereABlockWouldOverflowAMessage) {
  EXPECT_TRUE(validate_direct_solve(Case{.grid = {{100'000'000}, {40}}}.outline()).has_value());
}

TEST(AutomaticChoice, TakesAnArrayThatHappensToBeInLayers) {
  const Case problem{.grid = {{24}, {16}}, .k = [](double, double y) { return 1 + y; }};
  const Prepared prepared(world(), problem, plain_distribution(problem, world().size()));
  EXPECT_EQ(prepared.solver->method(), on_host && direct::has_fftw() ? Method::direct : Method::cg);
}

}  // namespace
}  // namespace halolab::testing
