#include <gmock/gmock.h>

#include <fstream>
#include <map>
#include <regex>

#include "halolab/input/keys.hpp"
#include "input/support.hpp"

namespace halolab::testing {
namespace {

using Defaults = std::map<std::string, std::string>;

// The rows of every table headed "Key". A default that is not set as code counts as none.
Defaults documented_keys() {
  const std::regex row(R"(\| `([^`]+)` \| (?:`([^`]+)`|[^|]+) \|.*)");
  std::ifstream manual(HALOLAB_SOURCE_DIR "/docs/input.md");
  Defaults keys;
  bool in_table = false;
  for (std::string line; std::getline(manual, line);) {
    in_table = line.starts_with("| Key |") || (in_table && line.starts_with('|'));
    std::smatch match;
    if (!in_table || !std::regex_match(line, match, row)) continue;
    for (const Side side : edges) {
      keys[std::regex_replace(match.str(1), std::regex("SIDE"), std::string(name(side)))] =
          match[2];
    }
  }
  return keys;
}

TEST(Manual, HasExactlyTheRealKeysAndDefaults) {
  Defaults real;
  for (const InputKey& key : input_keys()) real[key.path] = key.fallback;
  EXPECT_THAT(documented_keys(), ::testing::ContainerEq(real));
}

// A key that is listed and never read would take anything.
TEST(Manual, HasNoKeyThatIsIgnored) {
  for (const InputKey& key : input_keys()) {
    const std::string table = key.path.substr(0, key.path.rfind('.'));
    Overrides overrides;
    if (table.ends_with(any_name) && !table.starts_with("workload") &&
        !table.starts_with("exchange")) {
      overrides = {table +
                   (table.starts_with("points") ? "={ at = [0, 0], strength = 1 }" : ".where=1")};
    }
    overrides.push_back(key.path + "=1999-12-31");
    EXPECT_THAT(refusal([&] { parsed("", overrides); }),
                ::testing::StartsWith("--set: " + key.path + ": "));
  }
}

}  // namespace
}  // namespace halolab::testing
