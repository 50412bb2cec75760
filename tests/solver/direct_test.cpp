// The direct solver against Gaussian elimination. It gets one iteration, since further ones would
// hide a wrong transform.
#include <cmath>

#include "solver/support/direct_solution.hpp"
#include "solver/support/one_rank.hpp"
#include "solver/support/separable_case.hpp"

namespace halolab::testing {
namespace {

class DirectSolve : public OneRankWithFftw {};

constexpr double near_roundoff = 1e-11;

// The largest error, and the largest value that it is held against.
struct Deviation {
  double error = 0.0;
  double size = 0.0;

  void add(double found, double exact) {
    error = std::isnan(found) ? INFINITY : std::max(error, std::abs(found - exact));
    size = std::max(size, std::abs(exact));
  }
};

// As flows through the cells' faces, and against the size of the terms that cancel in them.
Deviation deviation_of_fluxes(const Case& problem, PoissonSolver& solver,
                              const std::vector<Quad>& exact) {
  const Axis& x = problem.grid.x;
  const HostField along_x = to_host(solver.flux(Side::left));
  const HostField along_y = to_host(solver.flux(Side::bottom));
  const auto outflow = [&](int i, int j, Side side) {
    const Offset step = offset(side);
    const double flux = step.x != 0 ? step.x * along_x.cells()(i + (step.x > 0), j)
                                    : step.y * along_y.cells()(i, j + (step.y > 0));
    return flux * static_cast<double>(area_of(problem, i, j, side));
  };
  Deviation flows;
  for (int cell = 0; cell < std::ssize(exact); ++cell) {
    for (const Branch& face : branches_of(problem, cell)) {
      if (face.kind == Branch::Kind::reaction) continue;
      flows.add(outflow(cell % x.cells, cell / x.cells, face.side),
                static_cast<double>(face.outflow(exact)));
      flows.size =
          std::max(flows.size, std::abs(static_cast<double>(face.conductance * exact[cell])));
    }
  }
  return flows;
}

void expect_right_after_one_iteration(Case problem) {
  SCOPED_TRACE(problem.description());
  problem.options.max_iterations = 1;
  // A lone cell that nothing holds is taken for a hole, which no flux enters.
  if (problem.grid.cells() == 1 && !FloodFill(problem).pockets.empty()) problem.walls = {};
  const Solved solved(problem);
  EXPECT_EQ(solved.solver->method(), Method::direct);

  const DirectSolution exact(problem);
  const HostField u = to_host(solved.u());
  std::vector<Quad> exact_u;
  // The rounding of a rough guess's residual comes back many times as large.
  Deviation of_u{.size = problem.initial ? 100.0 : 0.0};
  visit_cells(problem.grid.box(), [&](int i, int j) {
    exact_u.push_back(exact.at(i, j));
    of_u.add(u.cells()(i, j), exact.at(i, j));
  });
  EXPECT_LE(of_u.error, near_roundoff * of_u.size);
  EXPECT_LE(exact.errors_of(solved.u(), solved.solver->flows()).flow, 100 * near_roundoff);
  const Deviation of_fluxes = deviation_of_fluxes(problem, *solved.solver, exact_u);
  EXPECT_LE(of_fluxes.error, near_roundoff * of_fluxes.size);
}

using PairOfSides = std::array<BoundaryType, 2>;

std::vector<PairOfSides> pairs_of(const std::vector<BoundaryType>& types) {
  std::vector<PairOfSides> pairs{{BoundaryType::periodic, BoundaryType::periodic}};
  for (const BoundaryType lower : types) {
    for (const BoundaryType upper : types) pairs.push_back({lower, upper});
  }
  return pairs;
}

// Every pair at the ends of the lines, with every pair across them.
std::vector<Boundaries> all_separable_sides(Along along) {
  using Type = BoundaryType;
  std::vector<Boundaries> all;
  for (const auto& [start, end] : pairs_of({Type::dirichlet, Type::neumann})) {
    for (const auto& [before, after] : pairs_of({Type::dirichlet, Type::neumann, Type::robin})) {
      Boundaries& sides = all.emplace_back();
      sides[lower_side(along)] = {start};
      sides[upper_side(along)] = {end};
      sides[lower_side(across(along))] = {before, 0.7};
      sides[upper_side(across(along))] = {after, 13.0};
    }
  }
  return all;
}

void expect_right_with_all_sides(int length, int count) {
  Random random(1000 * length + count);
  for (const Along along : both_directions) {
    for (const Boundaries& sides : all_separable_sides(along))
      expect_right_after_one_iteration(separable_case(random, {along, length, count}, sides));
  }
}

TEST_F(DirectSolve, IsRightOnLinesOfEvenOddAndPrimeLength) {
  for (const int length : {3, 4, 6, 15, 16, 37}) expect_right_with_all_sides(length, 5);
}

TEST_F(DirectSolve, IsRightOnGridsThatAreOneOrTwoCellsWide) {
  for (const int length : {1, 2, 7}) {
    for (const int count : {1, 2, 3}) expect_right_with_all_sides(length, count);
  }
}

TEST_F(DirectSolve, IsRightOnOneFullBlockAndOnSeveral) {
  for (const int count : {32, 33, 70}) expect_right_with_all_sides(4, count);
}

// Such lines take more than one strip of modes, and their lengths need FFTW's rarer algorithms.
TEST_F(DirectSolve, IsRightOnLongLinesAndOnTreesOfAnyShape) {
  Random random(25);
  for (const Along along : both_directions) {
    const auto expect_right = [&](int length, int count) {
      expect_right_after_one_iteration(
          separable_case(random, {along, length, count}, random_boundaries(random)));
    };
    for (const int length : {128, 129, 131, 202, 256, 263}) {
      for (int trial = 0; trial < 4; ++trial) expect_right(length, 3);
    }
    for (int blocks = 4; blocks <= 9; ++blocks)
      expect_right(3, 32 * blocks - random.between(0, 31));
    expect_right(133, 35);
  }
}

// The guess dwarfs the answer, and so does the constant that its correction may add.
TEST_F(DirectSolve, LeavesNoTraceOfABadGuessInASingularProblem) {
  for (const double tolerance : {1e-4, 1e-8, 1e-12}) {
    for (const double height : {1e3, 1e6, 1e9}) {
      Case problem{.grid = {{20}, {12}},
                   .source = noise,
                   .k = [](double, double y) { return y < 0.5 ? 1 : 1e-6; },
                   .initial = [=](double x, double) { return 1e6 * height * x; },
                   .options = {.method = Method::direct, .tolerance = tolerance}};
      problem.boundaries.values.fill({BoundaryType::neumann});
      const Solved solved(problem);
      const Accuracy errors = DirectSolution(problem).errors_of(solved.u(), solved.solver->flows());
      EXPECT_TRUE(solved.done());
      EXPECT_LE(errors.u, solved.outcome.accuracy.u + 1e-13) << height << ", " << tolerance;
    }
  }
}

}  // namespace
}  // namespace halolab::testing
