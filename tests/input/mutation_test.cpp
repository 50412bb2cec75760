#include <gtest/gtest.h>

#include <array>
#include <filesystem>
#include <vector>

#include "halolab/input/keys.hpp"
#include "input/support.hpp"
#include "support/random.hpp"

namespace halolab::testing {
namespace {

const std::array fragments{
    "[",          "]",       "[[",     "{",         "}",    "\"",
    "'",          "\"\"\"",  "=",      ".",         ",",    "#",
    "\n",         "\r",      "\\",     "(",         ")",    "?",
    ":",          "^",       "-",      "\\u0000",   "\xFF", "é",
    "0",          "-1",      "1e999",  "1e-320",    "nan",  "inf",
    "true",       "x",       "y",      "auto",      "4x2",  "9223372036854775807",
    "1979-05-27", "[]",      "[1, 2]", "[[1], {}]", "{}",   "{ file = 'a', dataset = 'b' }",
    "sum()",      "periodic"};

std::string mutated(std::string text, Random& random) {
  for (int edits = random.between(1, 3); edits > 0; --edits) {
    const auto anywhere = [&] { return random.between(0, static_cast<int>(text.size())); };
    const int at = anywhere();
    std::string put;
    switch (random.between(0, 3)) {
      case 0:
        put = random.one_of(fragments);
        break;
      case 1:
        put = text.substr(anywhere(), 20);
        break;
      case 2:
        put = std::string(1, static_cast<char>(random.between(0, 255)));
        break;
      default:
        break;
    }
    text.replace(at, random.between(0, 4), put);
  }
  return text;
}

// With the defaults written out and the comments gone, so that mutations land on keys and values.
std::vector<std::string> resolved_examples() {
  std::vector<std::string> texts;
  for (const char* name : {"charges", "cooled_plate", "layered_rock", "projection"}) {
    const auto file = std::filesystem::path(HALOLAB_SOURCE_DIR) / "inputs" / name;
    texts.push_back(load_config(file.string() + ".toml", {}).resolved);
  }
  return texts;
}

// The only other outcome allowed is a bad-input error. What is accepted must resolve to itself.
bool is_accepted(const std::string& text, const Overrides& overrides) {
  SCOPED_TRACE(text + (overrides.empty() ? "" : "--set " + overrides.front()));
  std::string resolved;
  refusal([&] { resolved = parse_config(text, "case.toml", overrides).resolved; });
  if (resolved.empty()) return false;
  EXPECT_EQ(parse_config(resolved, "again.toml").resolved, resolved);
  return true;
}

TEST(Mutation, OfInputsIsAcceptedOrRefusedCleanly) {
  Random random(2);
  const auto examples = resolved_examples();
  int accepted = 0;
  for (int trial = 0; trial < 2500; ++trial) {
    accepted += is_accepted(mutated(random.one_of(examples), random), {}) ? 1 : 0;
  }
  EXPECT_GT(accepted, 20);
  EXPECT_LT(accepted, 1500);
}

TEST(Mutation, OfOverridesIsAcceptedOrRefusedCleanly) {
  Random random(3);
  int accepted = 0;
  for (int trial = 0; trial < 2500; ++trial) {
    const InputKey key = random.one_of(input_keys());
    const std::string value = random.coin() ? key.fallback : random.one_of(fragments);
    const std::string assignment = random.coin() ? mutated(key.path + "=" + value, random)
                                                 : key.path + "=" + mutated(value, random);
    accepted += is_accepted(small_grid, {assignment}) ? 1 : 0;
  }
  EXPECT_GT(accepted, 20);
  EXPECT_LT(accepted, 1500);
}

}  // namespace
}  // namespace halolab::testing
