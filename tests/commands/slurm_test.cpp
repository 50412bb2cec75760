#include "job/slurm.hpp"

#include <gmock/gmock.h>

namespace halolab::app {
namespace {

TEST(HostList, NamesEachNodeOnceAndKeepsItsZeros) {
  EXPECT_EQ(host_list({"n7", "n7"}), "n7");
  EXPECT_EQ(host_list({"node10", "node08", "login", "node12", "node09", "node08"}),
            "login,node[08-10,12]");
  EXPECT_EQ(host_list({"r2n1", "r1n2", "r1n1", "r1n01"}), "r1n[1-2],r1n01,r2n1");
  EXPECT_EQ(host_list({"7", "123456789012345678901234"}), "7,123456789012345678901234");
}

}  // namespace
}  // namespace halolab::app
