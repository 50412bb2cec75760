#include "halolab/exchange/mode.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "halolab/exchange/simulator.hpp"
#include "support/random.hpp"

namespace halolab {
namespace {

using ::testing::ElementsAre;

TEST(ModeSpec, EachEnumeratorHasTheRowOfItsName) {
  const std::vector<ModeSpec> modes{Mode::blocking,    Mode::ssend,    Mode::chain,
                                    Mode::even_odd,    Mode::sendrecv, Mode::irecv_send,
                                    Mode::nonblocking, Mode::overlap,  Mode::persistent,
                                    Mode::neighbor,    Mode::rma,      Mode::shared};
  std::vector<std::string_view> all;
  std::vector<std::string_view> unsafe;
  std::vector<std::string_view> overlapping;
  for (const ModeSpec& mode : modes) {
    all.push_back(name(mode));
    if (!is_safe(mode)) unsafe.push_back(name(mode));
    if (mode.overlaps()) overlapping.push_back(name(mode));
  }
  EXPECT_THAT(all,
              ElementsAre("blocking", "ssend", "chain", "even-odd", "sendrecv", "irecv-send",
                          "nonblocking", "overlap", "persistent", "neighbor", "rma", "shared"));
  EXPECT_THAT(unsafe, ElementsAre("blocking", "ssend", "chain"));
  EXPECT_THAT(overlapping, ElementsAre("overlap"));
}

// A send towards a side, or the receive of a message that travels that way.
struct RandomStep {
  Side side;
  bool sends;
  bool blocks;
  int parity;  // of the tiles that take it
};

// Each direction's four steps come in any order, and a few then stray among the other directions'.
// A full shuffle would hang nearly always, and on any tiles.
ModeSpec random_mode(testing::Random& random) {
  std::vector<RandomStep> order;
  const int blocking_tenths = random.between(2, 10);
  for (const Side side : all_sides) {
    const bool is_tame = random.between(0, 3) > 0;
    for (const int parity : {0, 1}) {
      const bool sends_first = is_tame ? parity == 0 : random.coin();
      for (const bool sends : {sends_first, !sends_first})
        order.push_back({side, sends, random.between(1, 10) <= blocking_tenths, parity});
    }
  }
  const int last = static_cast<int>(order.size()) - 1;
  for (int swaps = random.between(0, 3); swaps > 0; --swaps) {
    const int first = random.between(0, last);
    std::swap(order[first], order[random.between(0, last)]);
  }
  return {"random", [order](const Links& links) {
            Schedule steps;
            for (const auto& [side, sends, blocks, parity] : order) {
              if (links.position(side) % 2 != parity) continue;
              const Link* link = links.on(sends ? side : opposite(side));
              if (sends) blocks ? steps.send(link) : steps.isend(link);
              if (!sends) blocks ? steps.recv(link) : steps.irecv(link);
            }
            steps.wait_all();
            return steps;
          }};
}

void expect_no_hang_on_random_tiles(const ModeSpec& mode, testing::Random& random, int cases) {
  for (int n = 0; n < cases; ++n) {
    const auto axis = [&] {
      const int tiles = random.between(1, 11);
      return Partition::even(tiles, tiles, random.between(0, 3) > 0);
    };
    const Decomposition tiles{axis(), axis()};
    const Pattern pattern{tiles, 1, n % 4 > 0 ? Ghosts::with_corners : Ghosts::without_corners,
                          n % 3 > 0 ? Corners::messages : Corners::phases};
    ASSERT_FALSE(Simulator(pattern, mode).play_unbuffered().deadlocks())
        << name(mode) << " on " << tiles.x.tiles() << "x" << tiles.y.tiles();
  }
}

TEST(ModeSpec, OneThatIsCalledSafeNeedsNoBufferingOnLargerTilings) {
  testing::Random random(4);
  for (const Mode mode : all_modes()) {
    if (is_safe(mode)) expect_no_hang_on_random_tiles(mode, random, 60);
  }
  constexpr int patterns = 300;
  int safe = 0;
  for (int n = 0; n < patterns; ++n) {
    SCOPED_TRACE(n);
    const ModeSpec mode = random_mode(random);
    if (!is_safe(mode)) continue;
    ++safe;
    expect_no_hang_on_random_tiles(mode, random, 20);
  }
  EXPECT_GT(safe, patterns / 10);
  EXPECT_LT(safe, patterns - patterns / 10);
}

// Even tiles send both ways and then receive, which two of them do to each other at the seam.
TEST(ModeSpec, OneThatHangsOnlyOnOddRingsIsUnsafe) {
  const ModeSpec mode("even-first", [](const Links& links) {
    Schedule steps;
    for (const Link& link : links) {
      if (link.side != Side::left && link.side != Side::right) {
        steps.irecv(&link);
        steps.isend(&link);
      }
    }
    const bool even = links.position(Side::left) % 2 == 0;
    for (const bool sends : {even, !even}) {
      for (const Side side : {Side::left, Side::right})
        sends ? steps.send(links.on(side)) : steps.recv(links.on(opposite(side)));
    }
    steps.wait_all();
    return steps;
  });
  for (const int count : {8, 9}) {
    const Decomposition ring{Partition::even(count, count, true), Partition::even(1, 1, false)};
    EXPECT_EQ(Simulator({ring}, mode).play_unbuffered().deadlocks(), count == 9);
  }
  EXPECT_FALSE(is_safe(mode));
}

}  // namespace
}  // namespace halolab
