#include "halolab/exchange/packer.hpp"

#include <gtest/gtest.h>

namespace halolab {
namespace {

TEST(Packer, LeavesMessagesInTheArrayOnlyIfMpiReachesIt) {
  const Decomposition tiles{Partition::even(8, 2, false), Partition::even(8, 2, false)};
  const Pattern pattern{tiles};
  const Links links(pattern, 0);
  Layout layout = layout_of_tile(pattern, 0, {});
  layout.pitch = 6 * sizeof(double);
  const DeviceArray<std::byte> bytes("array", 6 * layout.pitch);
  const Rows array{bytes.data(), layout.pitch};
  const auto is_in_array = [&](const Message& message) {
    return message.data >= bytes.data() && message.data < bytes.data() + bytes.size();
  };
  for (const bool gpu_aware : {false, true}) {
    Packer packer(links, {&layout, 1}, nullptr,
                  {.packing = Packing::datatype, .gpu_aware = gpu_aware});
    const Messages& messages = packer.pack({&array, 1});
    for (const Link& link : links) {
      EXPECT_EQ(is_in_array(messages.out[link.side]), on_host || gpu_aware);
      EXPECT_EQ(is_in_array(messages.in[link.side]), on_host || gpu_aware);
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
