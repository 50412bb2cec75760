#include "halolab/exchange/simulator.hpp"

#include <gtest/gtest.h>

#include <set>

#include "halolab/error.hpp"
#include "halolab/exchange/forecast.hpp"

namespace halolab {
namespace {

// A row of tiles whose messages have `edge` cells.
Decomposition line_of(int tiles, bool ring, int edge = 100) {
  return {Partition::even(4 * tiles, tiles, ring), Partition::even(edge, 1, false)};
}

TEST(Simulator, BlockingHangsOneByteAboveTheEagerLimit) {
  const Decomposition tiles = line_of(5, false);
  const Simulator simulator({tiles}, Mode::blocking);
  EXPECT_FALSE(simulator.play(800).deadlocks());
  const Cycle cycle = simulator.play(799).cycle;
  ASSERT_EQ(cycle.size(), 2U);
  EXPECT_EQ(cycle[0].rank, 0);
  EXPECT_EQ(cycle[0].link.side, Side::right);
  EXPECT_EQ(cycle[1].link.peer, 0);
  EXPECT_EQ(cycle[1].call, Call::send);
  EXPECT_EQ(cycle[1].link.bytes, 800);
}

TEST(Simulator, ChainHangsRoundTheWholeRing) {
  const Decomposition ring = line_of(7, true);
  EXPECT_EQ(Simulator({ring}, Mode::chain).play_unbuffered().cycle.size(), 7U);
}

TEST(Simulator, OnlyChainTakesLongerWithMoreRanks) {
  for (const int ranks : {4, 10, 1000}) {
    const Decomposition tiles = line_of(ranks, false);
    const auto chain_of = [&](Mode mode) {
      return Simulator({tiles}, mode).play_unbuffered().longest_chain;
    };
    EXPECT_EQ(chain_of(Mode::chain), 2 * (ranks - 1));
    EXPECT_EQ(chain_of(Mode::even_odd), 4);
    EXPECT_EQ(chain_of(Mode::sendrecv), 2);
    EXPECT_EQ(chain_of(Mode::nonblocking), 1);
  }
}

TEST(Simulator, ModelsLatencyAndSharedBandwidth) {
  const Decomposition tiles = line_of(3, false);
  const auto seconds_of = [&](Mode mode) {
    return Simulator({tiles}, mode).play_unbuffered({{0.5, 400}}).seconds;
  };
  EXPECT_DOUBLE_EQ(seconds_of(Mode::nonblocking), 0.5 + 2 * 2.0);
  EXPECT_DOUBLE_EQ(seconds_of(Mode::chain), 4 * (0.5 + 2.0));
}

TEST(Simulator, FindsACycleOfReceives) {
  const Decomposition tiles = line_of(2, false);
  const ModeSpec receive_first("receive-first", [](const Links& links) {
    Schedule steps;
    for (const Link& link : links) steps.recv(&link);
    for (const Link& link : links) steps.send(&link);
    return steps;
  });
  const Cycle cycle = Simulator({tiles}, receive_first).play(1 << 20).cycle;
  ASSERT_EQ(cycle.size(), 2U);
  EXPECT_EQ(cycle[0].call, Call::recv);
}

TEST(Simulator, RefusesAScheduleThatForgetsToWait) {
  const Decomposition tiles = line_of(2, false);
  const ModeSpec forgetful("forgetful", [](const Links& links) {
    Schedule steps;
    for (const Link& link : links) steps.isend(&link);
    for (const Link& link : links) steps.recv(&link);
    return steps;
  });
  EXPECT_THROW(Simulator({tiles}, forgetful), Error);
  EXPECT_FALSE(is_safe(forgetful));
  const Forecast refused = forecast({tiles}, forgetful, 0);
  EXPECT_EQ(refused.verdict, Verdict::faulty);
  EXPECT_NE(refused.fault.find("wait"), std::string::npos) << refused.fault;
}

TEST(Simulator, KnowsWhichBuiltInModesItPlaysAlike) {
  const std::set alike{Mode::nonblocking, Mode::overlap, Mode::persistent, Mode::neighbor,
                       Mode::shared};
  for (const Mode a : all_modes()) {
    for (const Mode b : all_modes()) {
      EXPECT_EQ(simulate_alike(a, b), a == b || (alike.contains(a) && alike.contains(b)))
          << name(a) << " and " << name(b);
    }
  }
}

TEST(Simulator, ForecastsWithoutBufferingWhetherOrNotTheLimitBuffers) {
  const Decomposition tiles = line_of(5, false);
  for (const int limit : {799, 800}) {
    const Forecast chain = forecast({tiles}, Mode::chain, limit);
    EXPECT_EQ(chain.expected.longest_chain, limit == 800 ? 2 : 8);
    EXPECT_EQ(chain.unbuffered.longest_chain, 8);
  }
}

TEST(Simulator, PhasesFollowEachOther) {
  const Decomposition tiles{Partition::even(12, 3, true), Partition::even(12, 3, true)};
  for (const Mode mode : {Mode::nonblocking, Mode::overlap, Mode::persistent}) {
    const auto chain_of = [&](Corners corners) {
      return Simulator({tiles, 1, Ghosts::with_corners, corners}, mode)
          .play_unbuffered()
          .longest_chain;
    };
    EXPECT_EQ(chain_of(Corners::messages), 1);
    EXPECT_EQ(chain_of(Corners::phases), 2);
  }
}

}  // namespace
}  // namespace halolab
