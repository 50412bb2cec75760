#include <fmt/format.h>
#include <gmock/gmock.h>

#include <string>
#include <utility>
#include <vector>

#include "halolab/exchange/schedule.hpp"
#include "input/support.hpp"

namespace halolab::testing {
namespace {

using ::testing::HasSubstr;

std::string with_steps(const std::string& steps, const std::string& mode = "mine") {
  return fmt::format("[exchange.modes.{}]\nsteps = [{}]\n", mode, steps);
}

ModeSpec mode_with(const std::string& steps) {
  return parsed(with_steps(steps), {"exchange.mode=mine"}).exchange.options.mode;
}

const std::string plain_steps = "'isend all', 'recv all', 'waitall'";

// On a torus of 4 by 4, as in "MPI_Send >left".
std::vector<std::string> calls_of(const ModeSpec& mode, int rank, Ghosts ghosts) {
  const Decomposition torus{Partition::even(4, 4, true), Partition::even(4, 4, true)};
  const Schedule schedule = mode.schedule(Links({torus, 1, ghosts}, rank));
  std::vector<std::string> calls;
  for (const Step& step : schedule.steps()) {
    std::string& call = calls.emplace_back(name(step.call()));
    if (step.to()) call += fmt::format(" >{}", name(*step.to()));
    if (step.from()) call += fmt::format(" <{}", name(*step.from()));
  }
  return calls;
}

TEST(Steps, CanSpellTheBuiltInModes) {
  const std::vector<std::pair<Mode, std::string>> spellings{
      {Mode::blocking, "'send all', 'recv all'"},
      {Mode::ssend, "'SSend left right  bottom top', ' ssend\tCORNERS ', 'recv all'"},
      {Mode::sendrecv, "'sendrecv all all'"},
      {Mode::sendrecv,
       "'sendrecv left right', 'sendrecv right left', 'sendrecv bottom top', "
       "'sendrecv top bottom', 'sendrecv corners corners'"},
      {Mode::irecv_send, "'irecv all', 'send all', 'waitall'"},
      {Mode::overlap, "'irecv all', 'isend all', 'compute', 'WaitAll'"},
      {Mode::rma, "'irecv all', 'issend all', 'waitall'"}};
  for (const auto& [built_in, steps] : spellings) {
    const ModeSpec mode = mode_with(steps);
    EXPECT_EQ(calls_of(mode, 5, Ghosts::with_corners), calls_of(built_in, 5, Ghosts::with_corners));
    EXPECT_EQ(is_safe(mode), is_safe(built_in)) << steps;
    EXPECT_EQ(mode.overlaps(), built_in == Mode::overlap) << steps;
  }
}

TEST(Steps, TakeTheParityAlongEachSidesAxis) {
  const ModeSpec mode = mode_with(
      "'even: send left', 'recv right', 'odd:send left', 'Even : send right', 'recv left', "
      "'odd: send right', 'even: send bottom', 'recv top', 'odd: send bottom', 'even: send top', "
      "'recv bottom', 'odd: send top'");
  for (int rank = 0; rank < 16; ++rank) {
    EXPECT_EQ(calls_of(mode, rank, Ghosts::without_corners),
              calls_of(Mode::even_odd, rank, Ghosts::without_corners));
  }
  EXPECT_TRUE(is_safe(mode));
}

TEST(Steps, WithoutCornersGetPhasesOnlyWhereCornersAreNeeded) {
  const std::string steps = "'send left right bottom top', 'recv left right bottom top'";
  const Decomposition tiles{Partition::even(4, 2, false), Partition::even(4, 2, false)};
  const auto corners_of = [&](const std::string& list, Ghosts needed) {
    return pattern_for(tiles, 1, needed, {mode_with(list)}).corners;
  };
  EXPECT_EQ(corners_of(steps, Ghosts::with_corners), Corners::phases);
  EXPECT_EQ(corners_of(steps, Ghosts::without_corners), Corners::messages);
  EXPECT_EQ(corners_of(plain_steps, Ghosts::with_corners), Corners::messages);
  EXPECT_THAT(refusal([&] {
                parsed(with_steps(steps), {"exchange.mode=mine", "exchange.corners=messages"});
              }),
              HasSubstr(R"(exchange.corners: cannot be "messages", since mode mine sends none)"));
}

TEST(Steps, AreRefusedWithTheStepAndTheMessage) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"'send all',\n'recv alll'",
       R"(case.toml:5: exchange.modes.mine.steps: step 2, "recv alll": "alll" is not a side; did you)"},
      {"'bsend all'", R"(step 1, "bsend all": "bsend" is not a call)"},
      {"''", R"("" is not a call; use one of send, ssend)"},
      {"'red: send all'", R"("red" is not a parity; use one of even, odd)"},
      {"'send'", "needs a side"},
      {"'sendrecv left'", "sendrecv takes two sides"},
      {"'sendrecv all left'", "corners and all pair only with themselves"},
      {"'waitall left'", "waitall takes no side"},
      {"'odd: compute'", "compute takes no side, and so no parity"},
      {"'send all', 3", "in step 2, not 3"},
      {"", "must have 1 to 100 steps, not 0"},
      {"'send all', 'recv all', 'isend top'",
       R"(step 3, "isend top": repeats the send to top of step 1, "send all")"},
      {"'odd: recv left', 'recv all'", "repeats the receive from left on odd tiles of step 1"},
      {"'send left left'", "repeats the send to left of step 1"},
      {"'even: send all', 'recv all'",
       R"(step 1, "even: send all": is only for even tiles, and the send to left on odd tiles is)"},
      {"'recv all', 'send left bottom top corners'",
       R"(step 1, "recv all": its receive from left needs a send to right, which is missing)"},
      {"'send all', 'recv left right bottom top'", "needs a receive from the corners"},
      {"'sendrecv left right', 'sendrecv right left'",
       R"(step 2, "sendrecv right left": is the last, and the send to bottom is missing)"},
      {"'isend all', 'recv all'", R"(step 1, "isend all": its send to left is pending at the end)"},
      {"'isend all', 'even: irecv all', 'waitall', 'odd: irecv all'",
       R"(step 4, "odd: irecv all": its receive from left on odd tiles is pending)"}};
  for (const auto& mistake : mistakes)
    EXPECT_THAT(refusal([&] { parsed(with_steps(mistake.first)); }), HasSubstr(mistake.second));
  EXPECT_THAT(refusal([] { parsed("[exchange.modes.mine]"); }), HasSubstr("steps: is missing"));
}

TEST(OwnModes, FollowTheBuiltInOnesAndKeepTheirNames) {
  const ExchangeConfig exchange =
      parsed(with_steps(plain_steps, "Mine_2"), {"exchange.mode=mINE_2"}).exchange;
  ASSERT_EQ(exchange.modes.size(), all_modes().size() + 1);
  EXPECT_EQ(exchange.modes.front(), ModeSpec(Mode::blocking));
  EXPECT_EQ(exchange.modes.back(), exchange.options.mode);
  EXPECT_EQ(name(exchange.options.mode), "Mine_2");
}

TEST(OwnModes, NeedPlainNamesOfTheirOwn) {
  const auto refusal_of = [](const std::string& mode) {
    return refusal([&] { parsed(with_steps(plain_steps, mode) + with_steps(plain_steps, "A")); });
  };
  EXPECT_THAT(refusal_of("Overlap"), HasSubstr("there is a mode overlap already"));
  EXPECT_THAT(refusal_of("a"), HasSubstr("there is a mode a already"));
  EXPECT_THAT(refusal_of("ALL"), HasSubstr("all stands for every mode"));
  for (const char* mode :
       {"''", "'a,b'", "'a\"b'", "'a b'", "2nd", "a23456789-123456789-123456789-123"})
    EXPECT_THAT(refusal_of(mode), HasSubstr("a mode's name must start with a letter")) << mode;
}

TEST(OwnModes, AreAtMost32Of100Steps) {
  std::string steps = plain_steps;
  for (int count = 3; count < 100; ++count) steps += ", 'waitall'";
  std::string input;
  for (int count = 0; count < 32; ++count) input += with_steps(steps, fmt::format("m{}", count));
  EXPECT_EQ(parsed(input).exchange.modes.size(), all_modes().size() + 32);
  EXPECT_THAT(refusal([&] { parsed(input + with_steps(steps)); }),
              HasSubstr("exchange.modes: can have at most 32 patterns, not 33"));
  EXPECT_THAT(refusal([&] { parsed(with_steps(steps + ", 'compute'")); }),
              HasSubstr("must have 1 to 100 steps, not 101"));
}

}  // namespace
}  // namespace halolab::testing
