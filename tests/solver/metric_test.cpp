// Graded cells, the sphere and k on faces, against answers that are known.
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "halolab/error.hpp"
#include "halolab/solver/model/validation.hpp"
#include "solver/support/direct_solution.hpp"
#include "solver/support/every_method.hpp"
#include "solver/support/features.hpp"
#include "solver/support/media.hpp"
#include "solver/support/one_rank.hpp"
#include "solver/support/reshaping.hpp"

namespace halolab::testing {
namespace {

using std::numbers::pi;

class UnequalCells : public OneRank {};

double sin_of(double degrees) { return std::sin(degrees * pi / 180); }
double cos_of(double degrees) { return std::cos(degrees * pi / 180); }

// Each cell is wider than the last by one factor.
Axis geometric_axis(int cells, double lower, double upper, double ratio) {
  std::vector<double> positions;
  for (int n = 0; n < cells; ++n)
    positions.push_back(lower +
                        (upper - lower) * (std::pow(ratio, 1.0 * n / cells) - 1) / (ratio - 1));
  positions.push_back(upper);
  return Axis::between(positions);
}

Case globe(const Axis& longitudes, const Axis& latitudes) {
  Case problem{.grid = {longitudes, latitudes}, .coordinates = Coordinates::spherical, .radius = 3};
  problem.boundaries[Side::left] = problem.boundaries[Side::right] = {BoundaryType::periodic};
  for (const Side side : {Side::bottom, Side::top}) {
    if (has_no_area(problem.grid, problem.coordinates, side))
      problem.boundaries[side] = {BoundaryType::neumann};
  }
  return problem;
}

double largest_deviation(const Solved& solved, const Case& problem, const Formula& exact) {
  EXPECT_EQ(solved.outcome.status, Status::converged) << problem.description();
  const HostField u = to_host(solved.u());
  double error = 0.0;
  visit_cells(problem.grid.box(), [&](int i, int j) {
    const double difference = std::abs(u.cells()(i, j) - problem.at(exact, i, j));
    error = std::isnan(difference) ? INFINITY : std::max(error, difference);
  });
  return error;
}

void expect_second_order(const std::function<Case(int cells)>& on_cells, const Formula& exact) {
  const Case coarse = on_cells(32);
  const Case finer = on_cells(64);
  const double gain = largest_deviation(Solved(coarse), coarse, exact) /
                      largest_deviation(Solved(finer), finer, exact);
  EXPECT_NEAR(std::log2(gain), 2.0, 0.15) << finer.description();
}

// u = cos(x) sin(y + 1), with k = 1 + x^2 along x, 2 + y along y, and c = 1 + x y.
TEST_F(UnequalCells, AreOfSecondOrderInAPlaneAndAboutAnAxis) {
  const Formula exact = [](double x, double y) { return std::cos(x) * std::sin(y + 1); };
  const Formula k_x = [](double x, double) { return 1 + x * x; };
  const Formula k_y = [](double, double y) { return 2 + y; };
  const Formula c = [](double x, double y) { return 1 + x * y; };
  for (const Coordinates coordinates : {Coordinates::planar, Coordinates::axisymmetric}) {
    Case problem{.grid = {}, .c = c, .coordinates = coordinates};
    problem.source = [=](double x, double y) {
      const double spreading = coordinates == Coordinates::planar ? 0 : k_x(x, y) / x;
      return ((2 * x + spreading) * std::sin(x) + k_x(x, y) * std::cos(x)) * std::sin(y + 1) -
             std::cos(x) * std::cos(y + 1) + (k_y(x, y) + c(x, y)) * exact(x, y);
    };
    problem.boundaries[Side::left] = {BoundaryType::neumann};
    problem.boundaries[Side::top] = {BoundaryType::robin, 5.0};
    problem.walls[Side::right] = problem.walls[Side::bottom] = exact;
    problem.walls[Side::top] = [=](double x, double y) {
      return k_y(x, y) * std::cos(x) * std::cos(y + 1) + 5 * exact(x, y);
    };
    std::array<Case, 3> ways{problem, problem, problem};
    ways[0].k = ways[1].k = ways[2].k_on_faces.x = k_x;
    ways[0].k_y = ways[1].k_y = ways[2].k_on_faces.y = k_y;
    ways[1].face_mean = FaceMean::arithmetic;
    for (Case& way : ways) {
      const auto on_cells = [&](int cells) {
        way.grid = {geometric_axis(cells, 0, 1.5, 0.2), geometric_axis(cells, 0, 1, 8)};
        return way;
      };
      expect_second_order(on_cells, exact);
    }
  }
}

// That of order 1 is the hard one: its flow passes over the poles.
TEST_F(UnequalCells, AreOfSecondOrderAgainstSphericalHarmonics) {
  const std::array<std::pair<int, Formula>, 3> harmonics{
      {{2, [](double, double y) { return 3 * sin_of(y) * sin_of(y) - 1; }},
       {2, [](double x, double y) { return cos_of(y) * sin_of(y) * cos_of(x); }},
       {3, [](double x, double y) { return cos_of(y) * cos_of(y) * sin_of(y) * sin_of(2 * x); }}}};
  for (const auto& [degree, exact] : harmonics) {
    for (const bool is_graded : {false, true}) {
      const auto on_cells = [is_graded, n = degree, u = exact](int cells) {
        Case problem = globe({2 * cells, 0, 360},
                             is_graded ? geometric_axis(cells, -90, 90, 3) : Axis{cells, -90, 90});
        problem.source = [=](double x, double y) { return n * (n + 1) / 9.0 * u(x, y); };
        return problem;
      };
      expect_second_order(on_cells, exact);
    }
  }
}

// From u = 1 on the left to 0 on the right, with this resistance between the left and each point.
void expect_in_series(const Case& layers, const std::function<double(double)>& resistance_to) {
  const double flux = 1 / resistance_to(1);
  for (Case problem : iterated_and_direct(layers)) {
    problem.options.tolerance = 1e-13;
    const Solved solved(problem);
    const Formula exact = [&](double x, double) { return 1 - flux * resistance_to(x); };
    const HostField u = to_host(solved.u());
    const HostField along_x = to_host(solved.solver->flux(Side::left));
    for (int i = 0; i < problem.grid.x.cells; ++i) {
      EXPECT_NEAR(u.cells()(i, 2), problem.at(exact, i, 2), 1e-11) << problem.description();
      EXPECT_NEAR(along_x.cells()(i, 2), flux, 1e-9 * flux) << problem.description();
    }
    EXPECT_NEAR(solved.solver->flows().outflow[Side::right], flux, 1e-11 * flux);
  }
}

TEST_F(UnequalCells, AreExactForLayersAndAContactResistance) {
  Random random(28);
  for (int trial = 0; trial < 12; ++trial) {
    Case problem = flow_through(12, {});
    const Axis x = problem.grid.x = graded_axis(random, problem.grid.x, 1e6);
    if (trial % 2 == 1) problem.grid.y = graded_axis(random, {4}, 100);
    const int face = random.between(1, 11);
    const double joint = x.edge(face);

    Case layers = problem;
    layers.k = [=](double at, double) { return at < joint ? 50 : 0.01; };
    expect_in_series(layers, [=](double at) {
      return std::min(at, joint) / 50 + std::max(at - joint, 0.0) / 0.01;
    });

    constexpr double contact = 0.7;
    const double distance = (x.width(face - 1) + x.width(face)) / 2;
    problem.k_on_faces.x = [=](double at, double) {
      return at == joint ? distance / (distance / 4 + contact) : 4;
    };
    expect_in_series(problem, [=](double at) { return at / 4 + (at > joint ? contact : 0); });
  }
}

// All that the source makes north of a latitude has to cross it.
TEST_F(UnequalCells, GiveTheFlowsAndFluxesOfACap) {
  Case cap = globe(geometric_axis(7, 0, 360, 20), geometric_axis(9, -30, 90, 0.01));
  cap.options.tolerance = 1e-12;
  const auto area_above = [](double latitude) { return 2 * pi * 9 * (1 - sin_of(latitude)); };
  const Solved solved(cap);
  EXPECT_NEAR(solved.outcome.source_total, area_above(-30), 1e-12);
  EXPECT_NEAR(solved.solver->flows().outflow[Side::bottom], area_above(-30), 1e-9);
  const HostField northward = to_host(solved.solver->flux(Side::bottom));
  for (int j = 0; j < 9; ++j) {
    const double latitude = cap.grid.y.edge(j);
    EXPECT_NEAR(northward.cells()(3, j), -area_above(latitude) / (2 * pi * 3 * cos_of(latitude)),
                1e-9);
  }
  EXPECT_EQ(northward.cells()(3, 9), 0.0);

  // A region takes the last two rows, and a flux of 2 enters through a part of the wall.
  const double shore = cap.grid.y.edge(7);
  const double inlet = cap.grid.x.edge(4);
  cap.region = [=](double, double y) { return y > shore; };
  cap.regions = cap.parts = 1;
  cap.held = constant(5);
  cap.faces[Side::bottom] = [=](double x, double) {
    return WallFace{{BoundaryType::neumann}, x < inlet ? 1 : 0};
  };
  cap.walls[Side::bottom] = [=](double x, double) { return x < inlet ? 2 : 0; };
  const Flows flows = Solved(cap).solver->flows();
  const double inflow = 2 * (3 * cos_of(-30) * inlet * pi / 180);
  EXPECT_NEAR(flows.parts[0], -inflow, 1e-12);
  EXPECT_NEAR(flows.regions[0], inflow + area_above(-30) - area_above(shore), 1e-9);
}

TEST_F(UnequalCells, GiveTheFlowsAndFluxesOfARod) {
  Case rod{.grid = {geometric_axis(11, 0, 2, 1e3), geometric_axis(5, 0, 3, 0.1)},
           .options = {.tolerance = 1e-12},
           .coordinates = Coordinates::axisymmetric};
  rod.boundaries.values.fill({BoundaryType::neumann});
  rod.boundaries[Side::right] = {BoundaryType::robin, 4.0};
  const Solved solved(rod);
  EXPECT_NEAR(solved.solver->flows().outflow[Side::right], pi * 4 * 3, 1e-9);
  const HostField outward = to_host(solved.solver->flux(Side::left));
  for (int i = 0; i <= 11; ++i) EXPECT_NEAR(outward.cells()(i, 2), rod.grid.x.edge(i) / 2, 1e-9);
}

TEST_F(UnequalCells, TakeMeansOverTheVolume) {
  Case sphere = globe({6, 0, 360}, geometric_axis(10, -90, 90, 30));
  const Axis y = sphere.grid.y;
  sphere.source = [=](double, double at) { return at > y.edge(8); };
  for (const Case& problem : iterated_and_direct(sphere)) {
    const Solved solved(problem);
    EXPECT_NEAR(solved.outcome.mean_removed, (1 - sin_of(y.edge(8))) / 2, 1e-15);
    const HostField u = to_host(solved.u());
    double integral = 0.0;
    visit_cells(problem.grid.box(), [&](int i, int j) {
      integral += u.cells()(i, j) * (sin_of(y.edge(j + 1)) - sin_of(y.edge(j)));
    });
    EXPECT_NEAR(integral, 0.0, 1e-13);
    EXPECT_GT(u.cells()(1, 9), 0.1);
  }
}

// Between two walls, a source splits by the rule of the lever.
TEST_F(UnequalCells, ShareAPointOnTheirFaceEqually) {
  Case problem = flow_through(1, {});
  problem.grid = {Axis::between({0, 0.1, 0.1 + 1e-6, 0.3, 1}), Axis::between({0, 0.01, 1})};
  problem.walls = {};
  problem.options.tolerance = 1e-12;
  for (const auto& [at, acts_at] : {std::pair{0.1 + 0.2, (0.2000005 + 0.65) / 2},
                                    {0.1, (0.05 + 0.1000005) / 2},
                                    {0.1 + 1e-7, 0.1000005},
                                    {1.0, 0.65}}) {
    problem.points = {{at, 0.01, 2.0}};
    const Flows flows = Solved(problem).solver->flows();
    EXPECT_NEAR(flows.outflow[Side::right], 2 * acts_at, 1e-10) << at;
    EXPECT_NEAR(flows.outflow[Side::left], 2 * (1 - acts_at), 1e-10) << at;
  }
}

TEST_F(UnequalCells, LetAPointAtAPoleFlowEvenlyAllWays) {
  Case problem = globe(geometric_axis(7, 0, 360, 20), {8, 0, 90});
  problem.source = {};
  problem.points = {{100, 90, 2.0}};
  problem.options.tolerance = 1e-12;
  const HostField northward = to_host(Solved(problem).solver->flux(Side::bottom));
  visit_cells(problem.grid.box(), [&](int i, int j) {
    EXPECT_NEAR(northward.cells()(i, j), -2 / (2 * pi * 3 * cos_of(problem.grid.y.edge(j))), 1e-10);
  });
}

// All that enters the island leaves it again, so its datum hangs on the strengths' last digits.
TEST_F(UnequalCells, KeepTheLastDigitsOfPointsThatCancel) {
  Case island = flow_through(1, [](double x, double) { return x < 0.01 ? 1e-13 : 1; });
  const Axis x = island.grid.x = geometric_axis(30, 0, 1, 7);
  island.walls = {};
  island.boundaries[Side::right] = {BoundaryType::neumann};
  for (int well = 10; well < 20; ++well) {
    island.points = {{x.centre(well), 0.5, 0.7}, {x.centre(25), 0.5, -0.7}};
    for (const Case& problem : iterated_and_direct(island)) {
      const Solved solved(problem);
      const Accuracy errors = DirectSolution(problem).errors_of(solved.u(), solved.solver->flows());
      EXPECT_TRUE(solved.done() && !solved.outcome.spoilt_by_roundoff);
      EXPECT_LE(errors.u, solved.outcome.accuracy.u + 1e-11) << problem.description();
    }
  }
}

TEST_F(UnequalCells, AreRefusedIfAWholeRowLiesAtAPole) {
  const auto error_with = [](double edge) {
    return validate_outline(globe({4, 0, 360}, Axis::between({89, edge, 90})).outline());
  };
  EXPECT_FALSE(error_with(90 - 1e-9));
  EXPECT_EQ(error_with(90 - 5e-12).value_or(ValidationError{}).key, "grid.y_edges");
}

TEST_F(UnequalCells, NameTheKeyOfAKThatDoublesCannotHold) {
  Case problem{.grid = {{4}, {4}}};
  problem.k_on_faces.y = [](double, double y) { return y == 1 ? 1e300 : 1; };
  EXPECT_THAT([&] { Solved{problem}; },
              ::testing::ThrowsMessage<SharedError>(::testing::HasSubstr("face_coefficient_y")));
}

TEST_F(UnequalCells, AreSolvedByEveryMethodIfTheGradingIsModerate) {
  Random random(29);
  for (int trial = 0; trial < 30; ++trial) {
    Case problem = random_case(random, 2, 10);
    problem.grid.x.lower = 0.0;
    if (random.coin()) add_features(random, {}, problem);
    if (trial % 2 == 0) put_k_on_faces(random, problem);
    for (const Along along : both_directions) grade(random, along, 10, problem);
    if (trial < 3) problem = globe({12 * trial + 8, 0, 360}, {6 * trial + 4, -90, 90});
    if (trial < 3) problem.source = noise;
    expect_every_method_to_solve(problem);
  }
}

TEST_F(UnequalCells, TakeAtMost30IterationsGradedAThousandfoldOrOnASphereWithLand) {
  const Case graded{.grid = {geometric_axis(512, 0, 1, 1e3), geometric_axis(512, 0, 1, 1e-3)}};
  Case ocean = globe({512, 0, 360}, {512, -90, 90});
  ocean.source = [](double x, double y) { return sin_of(2 * y) * (1 + cos_of(x)); };
  ocean.region = [](double x, double y) {
    return y < -70 ||
           (y < 75 &&
            sin_of(3 * x + y) * cos_of(4 * y) + sin_of(11 * x) * sin_of(13 * y) / 3 > 0.4);
  };
  ocean.regions = 1;
  ocean.held = constant(0);
  for (const Case& problem : {graded, ocean}) {
    const Outcome outcome = Solved(problem).outcome;
    EXPECT_EQ(outcome.status, Status::converged) << problem.description();
    EXPECT_LE(outcome.iterations, 30) << problem.description();
  }
}

}  // namespace
}  // namespace halolab::testing
