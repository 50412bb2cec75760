#include <cmath>
#include <numbers>

#include "halolab/solver/assembly/assembly.hpp"
#include "solver/support/one_rank.hpp"

namespace halolab::testing {
namespace {

class MetricTables : public OneRank {};

// The operator of a case's k, on the host, with tables that no input can ask for.
struct Assembled {
  Assembled(const Case& problem, const Metric::Formulas& x, const Metric::Formulas& y) {
    const Box cells = problem.grid.box();
    Metric metric;
    metric.fill_tables(x, y, cells.grown(2));
    Level level(alone(), finest_geometry(problem.grid, problem.boundaries, false, metric),
                plain_distribution(problem), Ghosts::without_corners);
    faces = assemble(
        level,
        {problem.grid, problem.boundaries, {.field = field_of(problem.k, problem.grid, cells, 1)}});
    west = to_host(level.op().couplings().west);
    south = to_host(level.op().couplings().south);
  }

  OuterFaces faces;
  HostField west;
  HostField south;
};

TEST_F(MetricTables, OfAnAxisHoldTheVolumesOfRingsAndThoseOfAPlaneAreEmpty) {
  const Grid grid{{8, 1, 3}, {4, 0, 1}};
  EXPECT_TRUE(metric_of(Case{grid}.outline(), grid.box()).is_flat());
  const Metric metric = metric_of(
      Case{.grid = grid, .coordinates = Coordinates::axisymmetric}.outline(), {{5, 8}, {2, 4}});
  const double pi = std::numbers::pi;
  for (int i = 5; i < 8; ++i) {
    const double inner = grid.x.edge(i);
    const double outer = grid.x.edge(i + 1);
    EXPECT_NEAR(metric.at_host().of_cell(i, 3) * metric.depth * grid.x.spacing(),
                pi * (outer * outer - inner * inner), 1e-13);
    EXPECT_NEAR(metric.at_host().of_face(i, 3, {1, 0}) * metric.depth, 2 * pi * outer, 1e-13);
  }
}

TEST_F(MetricTables, OfUnequalCellsPutLayersInSeries) {
  const Case problem{.grid = {{6, 0, 6}, {3, 0, 3}}, .k = [](double x, double) { return x * x; }};
  const auto width = [](int i) { return std::pow(3.0, i); };
  const auto height = [](int j) { return 3.0 + j; };
  const Assembled a(problem, {.width = width, .weight = width},
                    {.width = height, .weight = height});
  double resistance = 0.0;
  double expected = 0.0;
  for (int face = 0; face <= 6; ++face) resistance += 1 / a.west.cells()(face, 1);
  for (int i = 0; i < 6; ++i) expected += width(i) / (problem.k_at(i, 1) * height(1));
  EXPECT_NEAR(resistance, expected, 1e-14 * expected);
  EXPECT_DOUBLE_EQ(a.faces.on_host(a.faces.facing[Side::right].begin + 1).coupling(),
                   a.west.cells()(6, 1));
}

TEST_F(MetricTables, OfLatitudesGiveTheLaplacianOfASphere) {
  const Case problem{.grid = {{4, 0, 2}, {5, 0.2, 1.2}}, .k = constant(1)};
  const Axis& y = problem.grid.y;
  const auto at_centre = [&](int j) { return std::cos(y.centre(j)); };
  const auto at_face = [&](int j) { return std::cos(y.edge(j)); };
  const Assembled a(problem, {}, {.stretch = at_centre, .weight = at_centre, .area = at_face});
  EXPECT_NEAR(a.west.cells()(2, 3), 1 / (at_centre(3) * 0.5 * 0.5), 1e-13);
  EXPECT_NEAR(a.south.cells()(2, 3), at_face(3) / (0.2 * 0.2), 1e-13);
}

}  // namespace
}  // namespace halolab::testing
