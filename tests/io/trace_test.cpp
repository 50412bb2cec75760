#include "halolab/io/trace.hpp"

#include <gmock/gmock.h>

namespace halolab {
namespace {

using ::testing::ElementsAre;

TEST(TracedRanks, AreAllOfASmallJob) {
  EXPECT_THAT(traced_ranks(1, 1, 0), ElementsAre(0));
  for (int busiest = 0; busiest < 5; ++busiest)
    EXPECT_THAT(traced_ranks(5, 5, busiest), ElementsAre(0, 1, 2, 3, 4));
}

TEST(TracedRanks, SurroundTheBusiestAndSpanALargeJob) {
  EXPECT_THAT(traced_ranks(10'000, 9, 7777),
              ElementsAre(0, 2500, 5000, 7500, 7775, 7776, 7777, 7778, 7779));
  EXPECT_THAT(traced_ranks(10'000, 4, 9999), ElementsAre(0, 5000, 9998, 9999));
}

}  // namespace
}  // namespace halolab
