#include "halolab/exchange/payloads.hpp"

#include <gtest/gtest.h>

namespace halolab {
namespace {

TEST(Payloads, LieInTheFieldOnlyIfMpiReachesIt) {
  const Decomposition tiles{Partition::even(8, 2, false), Partition::even(8, 2, false)};
  const Pattern pattern{tiles};
  const Links links(pattern, 0);
  const Field field = make_field("sent", tiles.tile(0), pattern.halo);
  for (const bool gpu_aware : {false, true}) {
    Payloads payloads(links, pattern, 0, {.packing = Packing::datatype, .gpu_aware = gpu_aware});
    payloads.pack(field);
    for (const Link& link : links) {
      EXPECT_EQ(payloads.outgoing(link).base == field.data(), on_host || gpu_aware);
      EXPECT_EQ(payloads.incoming(link).base == field.data(), on_host || gpu_aware);
    }
  }
}

TEST(Fields, HaveHostCopiesOfTheirOwnOnlyOnADevice) {
  const Field field = make_field("copied", {{0, 4}, {0, 4}}, 1);
  const HostField host = to_host(field);
  EXPECT_EQ(host.data() == field.data(), on_host);
  EXPECT_EQ(to_device(host).data() == host.data(), on_host);
}

}  // namespace
}  // namespace halolab
