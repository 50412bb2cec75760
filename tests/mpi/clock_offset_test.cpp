#include "halolab/mpi/clock_offset.hpp"

#include <gtest/gtest.h>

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

}  // namespace
}  // namespace halolab::mpi
