#include <gtest/gtest.h>

#include <cmath>

#include "halolab/error.hpp"
#include "halolab/mpi/agree.hpp"
#include "support/world.hpp"

namespace halolab::mpi {
namespace {

using testing::world;

class MaxLocationOfGrid : public ::testing::TestWithParam<std::int64_t> {
 protected:
  // The last rank has the lowest index, so a tie settled by rank would show.
  static std::int64_t cell_of(int rank) { return GetParam() - 1 - rank; }
  static Located reduce(double value) {
    return world().max_location({value, cell_of(world().rank())}, GetParam());
  }
};

TEST_P(MaxLocationOfGrid, TiesGoToTheLowestCell) {
  EXPECT_EQ(reduce(2.5).index, cell_of(world().size() - 1));
}

TEST_P(MaxLocationOfGrid, TheCellTravelsWithTheValue) {
  const Located best = reduce(world().is_root() ? 7.0 : 1.0);
  EXPECT_EQ(best.value, 7.0);
  EXPECT_EQ(best.index, cell_of(0));
}

TEST_P(MaxLocationOfGrid, NotANumberWins) {
  const int middle = world().size() / 2;
  const Located best = reduce(world().rank() == middle ? std::nan("") : 1e300);
  EXPECT_TRUE(std::isinf(best.value));
  EXPECT_EQ(best.index, cell_of(middle));
}

INSTANTIATE_TEST_SUITE_P(Cells, MaxLocationOfGrid,
                         ::testing::Values(100, 2'147'483'647, 5'000'000'000));

TEST(Agree, OneRanksErrorReachesAll) {
  try {
    agree(world(), [] {
      if (world().rank() == world().size() - 1) throw Error(Fault::input, "only here");
    });
    ADD_FAILURE() << "nothing was thrown";
  } catch (const SharedError& error) {
    EXPECT_STREQ(error.what(), "only here");
    EXPECT_EQ(error.fault(), Fault::input);
  }
}

TEST(Communicator, GathersTextsOfUnequalLength) {
  const auto parts = world().gather(std::string(world().rank(), 'x'));
  ASSERT_EQ(static_cast<int>(parts.size()), world().is_root() ? world().size() : 0);
  for (std::size_t rank = 0; rank < parts.size(); ++rank) {
    EXPECT_EQ(parts[rank], std::string(rank, 'x'));
  }
}

}  // namespace
}  // namespace halolab::mpi
