// Graded grids, the sphere and k on the faces, through the C++ interface.
#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "halolab/halolab.hpp"
#include "halolab/mesh/along.hpp"
#include "support/world.hpp"

namespace halolab {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using testing::world;

Array array_on(const Box& box, const std::function<double(int i, int j)>& value) {
  Array array("values", box.y.size(), box.x.size());
  const auto host = Kokkos::create_mirror_view(array);
  for (int j = 0; j < box.y.size(); ++j) {
    for (int i = 0; i < box.x.size(); ++i) host(j, i) = value(box.x.begin + i, box.y.begin + j);
  }
  Kokkos::deep_copy(array, host);
  return array;
}

TEST(Metric, GivesAContactResistanceItsFlowOnGradedCells) {
  Boundaries sides;
  sides[Side::bottom] = sides[Side::top] = {BoundaryType::neumann};
  const Axis x = Axis::between({0, 1, 3, 4, 8, 9, 10});
  const Domain domain(world().get(), {x, {4}}, sides);
  const auto k = [](int i, int) { return i == 3 ? 0.01 : 1.0; };
  Solver solver(domain, {.face_coefficient_x = array_on(faces_of(domain.tile(), Along::x), k)},
                {.tolerance = 1e-12});
  WallValues walls;
  walls[Side::left].assign(domain.tile().y.size(), 1.0);
  ASSERT_TRUE(solver.solve(domain.make_array(), domain.make_array(), walls).solved());
  // The centres beside that face are 2.5 apart.
  EXPECT_NEAR(solver.flows().outflow[Side::right], 1 / (7.5 + 2.5 / 0.01), 1e-12);
}

TEST(Metric, RefusesAGlobeWhoseEndsWereLeftApart) {
  const Domain domain(world().get(), {{12, 0, 360}, {8, -90, 90}});
  EXPECT_THROW(Solver(domain, Model{.geometry = Coordinates::spherical}), Error);
}

TEST(Metric, SendsTheSourceOfAHemisphereThroughItsEquator) {
  Boundaries sides;
  sides[Side::left] = sides[Side::right] = {BoundaryType::periodic};
  const Domain domain(world().get(), {{12, 0, 360}, Axis::between({0, 10, 30, 70, 90})}, sides);
  Solver solver(domain, {.geometry = Coordinates::spherical, .radius = 3}, {.tolerance = 1e-12});
  const Array f = array_on(domain.tile(), [](int, int) { return 1.0; });
  ASSERT_TRUE(solver.solve(f, domain.make_array()).solved());
  EXPECT_NEAR(solver.flows().outflow[Side::bottom], 2 * std::numbers::pi * 9, 1e-8);
  EXPECT_EQ(solver.flows().outflow[Side::top], 0);
}

TEST(Metric, RefusesEdgesOutOfOrderAndFacesOfTheWrongShape) {
  EXPECT_THAT(
      [] {
        Domain(world().get(), {{12}, Axis::between({0, 1, 3, 2, 4})});
      },
      ThrowsMessage<Error>(HasSubstr("edge 2 is 3 and edge 3 is 2")));
  const Domain domain(world().get(), {{12}, {8}});
  EXPECT_THAT([&] { Solver(domain, {.face_coefficient_y = domain.make_array()}); },
              ThrowsMessage<Error>(HasSubstr("face_coefficient_y")));
}

TEST(Metric, RefusesAFaceThatTwoTilesGiveDifferently) {
  if (world().size() == 1) GTEST_SKIP();
  const Domain domain(world().get(), {{2 * world().size()}, {3}}, {},
                      {std::vector(world().size(), 2)});
  const Array k = array_on(faces_of(domain.tile(), Along::x),
                           [](int i, int j) { return i == 2 && j == 1 ? 1 + world().rank() : 1; });
  EXPECT_THAT([&] { Solver(domain, {.face_coefficient_x = k}); },
              ThrowsMessage<Error>(::testing::ContainsRegex(
                  "^face_coefficient_x: is 1 on face i = 2, j = 1 .* but 2 in the next tile")));
}

}  // namespace
}  // namespace halolab
