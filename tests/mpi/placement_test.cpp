#include "halolab/mpi/placement.hpp"

#include <gmock/gmock.h>

#include "support/world.hpp"

namespace halolab::mpi {
namespace {

using ::testing::HasSubstr;
using ::testing::Optional;
using testing::world;

TEST(Placement, RankZeroLearnsEveryRanksHostAndCpus) {
  const Placement placement = gather_placement(world());
  ASSERT_EQ(static_cast<int>(placement.size()), world().is_root() ? world().size() : 0);
  if (!world().is_root()) return;
  EXPECT_EQ(placement.front().host, host_name());
  EXPECT_EQ(placement.front().threads.at(0), allowed_cpus());
  EXPECT_EQ(placement.back().rank, world().size() - 1);
  for (const auto& cpus : placement.back().threads) EXPECT_FALSE(cpus.empty());
}

TEST(Placement, NoWarningWhenEveryThreadCanHaveACore) {
  EXPECT_FALSE(shared_cores_warning({{0, "a", {{0, 1}}}, {1, "a", {{0, 1}}}}));
  EXPECT_FALSE(shared_cores_warning({{0, "a", {{0, 1}}}, {1, "a", {{0}}}}));
  EXPECT_FALSE(shared_cores_warning({{0, "a", {{0}}}, {1, "b", {{0}}}}));
}

TEST(Placement, WarnsOfMoreThreadsThanCores) {
  EXPECT_THAT(shared_cores_warning({{0, "a", {{0, 1}, {0, 1}}}, {1, "a", {{0, 1}, {0, 1}}}}),
              Optional(HasSubstr("4 ranks or threads share 2 cores on a")));
}

TEST(Placement, WarnsOfRanksBoundToOneCoreWhileOthersIdle) {
  EXPECT_TRUE(shared_cores_warning({{0, "a", {{0}}}, {1, "a", {{0}}}, {2, "a", {{1, 2, 3}}}}));
}

TEST(Placement, ListsCpusInRuns) {
  EXPECT_EQ(cpu_list({0, 1, 2, 3, 8, 10, 11}), "0-3,8,10-11");
  EXPECT_EQ(cpu_list({}), "");
}

}  // namespace
}  // namespace halolab::mpi
