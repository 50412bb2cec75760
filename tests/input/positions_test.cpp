#include "halolab/input/labels/positions.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "input/support.hpp"

namespace halolab::labels {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::refusal;

TargetAxis laid(char name, int cells, const Positions& positions, bool in_degrees = false) {
  TargetAxis target{.name = name, .axis = {cells}, .in_degrees = in_degrees};
  lay_cells(positions, target);
  return target;
}

Positions floats(double first, double step, int count) {
  Positions positions{.single_precision = true};
  for (int n = 0; n < count; ++n) positions.values.push_back(static_cast<float>(first + n * step));
  return positions;
}

std::string refusal_on(const TargetAxis& target, const Coordinate& coordinate) {
  Remarks remarks;
  return refusal([&] { orient({{{"n", target.axis.cells, coordinate}}}, {target}, {}, remarks); });
}

TEST(Positions, AreEdgesOrCentresByTheirNumber) {
  EXPECT_THAT(laid('x', 2, {{0, 2, 6}}).axis.edges, ElementsAre(0, 2, 6));
  EXPECT_THAT(laid('x', 3, {{0, 2, 6}}).axis.edges, ElementsAre(-1, 1, 4, 8));
  EXPECT_THAT(refusal([] { laid('x', 4, {{0, 2, 6}}); }), HasSubstr("5 edges or 4 centres"));
  EXPECT_THAT(refusal([] { laid('x', 1, {{3}}); }), HasSubstr("2 edges for 1 cells, not 1"));
  EXPECT_THAT(refusal([] { laid('x', 3, {{6, 2, 4}}); }), HasSubstr("element 2 is 4"));
  EXPECT_THAT(refusal([] { laid('x', 3, {{0, NAN, 4}}); }), HasSubstr("element 1 is nan"));
}

TEST(Positions, RunUpwardAsLabelledFieldsDo) {
  const TargetAxis depth = laid('y', 2, {.values = {0, 2, 6}, .counts_downward = true});
  EXPECT_THAT(depth.axis.edges, ElementsAre(-6, -2, 0));
  EXPECT_TRUE(depth.was_reversed);
  EXPECT_FALSE(laid('y', 2, {.values = {6, 2, 0}, .counts_downward = true}).was_reversed);
  EXPECT_EQ(refusal_on(depth, {.values = {1, 4}, .positive = "down"}), "(accepted)");
  EXPECT_THAT(refusal_on(depth, {.values = {1, 4}}), HasSubstr("lie elsewhere"));
  EXPECT_THAT(refusal_on(depth, {}), HasSubstr("no coordinates along y"));
}

TEST(Positions, ReachAPoleThatIsNearerThanOneSpacing) {
  const auto edges_of = [](const std::vector<double>& centres) {
    return laid('y', static_cast<int>(centres.size()), {centres}, true).axis.edges;
  };
  EXPECT_THAT(edges_of({90, 30, -30, -90}), ElementsAre(-90, -60, 0, 60, 90));
  EXPECT_THAT(edges_of({-60, -20, 20, 60}), ElementsAre(-90, -40, 0, 40, 90));
  EXPECT_THAT(edges_of({40, 70, 80}), ElementsAre(25, 55, 75, 85));
}

TEST(Positions, InSinglePrecisionMakeAGlobeOfEqualCells) {
  for (const double first : {0.0, -180.0, 0.05, -179.95, 73.3}) {
    const Axis axis = laid('x', 3600, floats(first, 0.1, 3600), true).axis;
    EXPECT_FALSE(axis.is_graded()) << first;
    EXPECT_NEAR(axis.upper - axis.lower, 360, 1e-13);
    EXPECT_NEAR(axis.centre(0), first, 1e-4);
  }
  const Axis axis = laid('y', 1800, floats(89.95, -0.1, 1800), true).axis;
  EXPECT_FALSE(axis.is_graded());
  EXPECT_THAT((std::array{axis.lower, axis.upper}), ElementsAre(-90, 90));
}

TEST(Positions, OfLongitudesCountUpToWholeTurns) {
  const TargetAxis globe = laid('x', 4, {{225, 315, 45, 135}}, true);
  EXPECT_THAT((std::array{globe.axis.lower, globe.axis.upper}), ElementsAre(180, 540));
  EXPECT_EQ(refusal_on(globe, {.values = {225, 315, 45, 135}}), "(accepted)");
  EXPECT_EQ(refusal_on(globe, {.values = {-135, -45, 45, 135}}), "(accepted)");
  EXPECT_THAT(refusal_on(globe, {.values = {45, 135, 225, 315}}), HasSubstr("grid.x_edges"));
}

TEST(Positions, OfLongitudesFromAnotherMeridianGetAWarningOnAPlane) {
  Remarks remarks;
  orient({{{"lon", 4, {"lon", {-135, -45, 45, 135}}}}}, {{'x', {4, 0, 360}}}, {}, remarks);
  EXPECT_THAT(remarks.warnings, ElementsAre(HasSubstr("span [-180, 180]")));
}

TEST(Positions, OfAFieldMustLieInGradedCellsOrAtTheirFaces) {
  const TargetAxis cells = laid('x', 3, {{0, 1, 3, 9}});
  EXPECT_EQ(refusal_on(cells, {.values = {8, 1.1, 0.5}}), "(accepted)");
  EXPECT_THAT(refusal_on(cells, {.values = {1.5, 4.5, 7.5}}),
              HasSubstr("element 0 is at x = 1.5, not from 0 to 1"));
  EXPECT_EQ(refusal_on(faces_of(cells), {.values = {0, 1, 3, 9}}), "(accepted)");
  EXPECT_THAT(refusal_on(faces_of(cells), {.values = {0, 3, 6, 9}}), HasSubstr("grid's faces"));
}

TEST(Positions, OfFacesSuggestTheExtentOfTheCells) {
  Remarks remarks;
  orient({{{"x", 3, {"x", {0, 5, 10}}}}}, {faces_of({'x', {2}, true})}, {}, remarks);
  EXPECT_THAT(remarks.warnings, ElementsAre(HasSubstr("grid.x = [0, 10]")));
}

}  // namespace
}  // namespace halolab::labels
