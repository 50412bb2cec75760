#include "halolab/mesh/grid.hpp"

#include <gtest/gtest.h>

namespace halolab {
namespace {

TEST(Axis, BetweenUnequalEdgesHasTheirCells) {
  const Axis axis = Axis::between({-1, 0, 4, 6});
  EXPECT_TRUE(axis.is_graded());
  EXPECT_EQ(axis.cells, 3);
  EXPECT_EQ(axis.width(1), 4);
  EXPECT_EQ(axis.centre(2), 5);
  EXPECT_EQ(axis.edge(3), 6);
  EXPECT_EQ(axis.narrowest(), 1);
  EXPECT_EQ(axis.widest(), 4);
}

TEST(Axis, CountsAsEvenWithinRoundingOrTheSlack) {
  EXPECT_FALSE(Axis::between({0, 0.1, 0.2, 0.1 + 0.2, 0.4}).is_graded());
  EXPECT_TRUE(Axis::between({0, 1 + 1e-9, 2}).is_graded());
  EXPECT_FALSE(Axis::between({0, 1 + 1e-9, 2}, 1e-7).is_graded());
  EXPECT_TRUE(Axis::between({0, 2, 1, 3}, 10).is_graded()) << "its edges are out of order";
}

}  // namespace
}  // namespace halolab
