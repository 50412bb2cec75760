#include "halolab/exchange/array_exchanger.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/world.hpp"

namespace halolab {
namespace {

using testing::world;

// Each digit of `loop` is an exchange of so many arrays. Counts the rounds of messages in one turn.
std::int64_t rounds_of_messages(const std::string& loop, int earlier_turns) {
  constexpr int edge = 4;
  const Decomposition tiles{Partition::even(edge * world().size(), world().size(), true),
                            Partition::even(edge, 1, false)};
  std::int64_t rounds = 0;
  ArrayExchanger exchanger(world(), tiles, 1, {.count = &rounds});
  const Kokkos::View<double**, Kokkos::LayoutRight> array("array", edge + 2, edge + 2);
  for (int turn = 0; turn <= earlier_turns; ++turn) {
    rounds = 0;
    for (const char arrays : loop) {
      exchanger.start(std::vector(arrays - '0', AnyArray::of(array)));
      exchanger.finish();
    }
  }
  return rounds;
}

TEST(ArrayExchanger, SendsNothingExtraWhileTheArraysStayTheSame) {
  EXPECT_EQ(rounds_of_messages("22222", 0), 5);
}

TEST(ArrayExchanger, SendsNothingExtraInALoopThatItHasSeen) {
  for (const std::string loop : {"12", "112", "1213", "1111111111111112", "123456789"}) {
    const auto turns_to_learn = static_cast<int>(16 / loop.size() + 2);
    EXPECT_EQ(rounds_of_messages(loop, turns_to_learn), std::ssize(loop)) << loop;
  }
}

TEST(ArrayExchanger, SendsTwoMoreRoundsForARareExchange) {
  EXPECT_EQ(rounds_of_messages(std::string(100, '1') + "2", 2), 101 + 2);
}

}  // namespace
}  // namespace halolab
