#include "halolab/measure/units.hpp"

#include <gtest/gtest.h>

namespace halolab {
namespace {

TEST(Units, SecondsKeepThreeDigitsAcrossTheUnits) {
  EXPECT_EQ(format_seconds(1.254e-6), "1.25 us");
  EXPECT_EQ(format_seconds(0.34), "340 ms");
  EXPECT_EQ(format_seconds(0.9996e-3), "1 ms");
  EXPECT_EQ(format_seconds(12'345), "12345 s");
}

}  // namespace
}  // namespace halolab
