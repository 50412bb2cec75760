#include "halolab/mpi/clock_offset.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "support/world.hpp"

namespace halolab::mpi {
namespace {

using testing::world;

TEST(ClockOffset, IsZeroOnOneNode) {
  const double offset = clock_offset(world());
  if (world().node().leader == 0) {
    EXPECT_EQ(offset, 0.0);
  }
}

TEST(ClockOffset, FindsClocksThatDiffer) {
  const double ahead = -1000.0 * world().rank();
  const double usual = clock_offset(world());
  EXPECT_NEAR(clock_offset(world(), [&] { return wall_seconds() + ahead; }), usual + ahead, 0.1);
}

TEST(ClockOffset, IsZeroForRankZerosClockWhateverLiesBetween) {
  if (world().node().ranks < world().size()) GTEST_SKIP() << "the real clocks may differ";
  const double ahead = world().rank() % 3 == 0 ? 0.0 : 1000.0;
  const double offset = clock_offset(world(), [&] { return wall_seconds() + ahead; });
  EXPECT_NEAR(offset, ahead, ahead == 0 ? 0.0 : 0.1);
}

TEST(ClockOffset, TakesRankZeroOneTurnForEachDoublingOfTheRanks) {
  int readings = 0;
  clock_offset(world(), [&] { return ++readings; });
  if (world().is_root()) {
    EXPECT_EQ(readings, 8 * std::ceil(std::log2(world().size())));
  }
}

}  // namespace
}  // namespace halolab::mpi
