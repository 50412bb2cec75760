#pragma once

#include <gtest/gtest.h>

#include <string>

#include "halolab/error.hpp"
#include "halolab/input/load.hpp"

namespace halolab::testing {

// Two lines, so what a test adds starts on line 3.
inline const std::string small_grid = "[grid]\ncells = [12, 8]\n";

inline Config parsed(const std::string& more, const Overrides& overrides = {}) {
  return parse_config(small_grid + more, "case.toml", overrides);
}

// The message of the bad-input error that `work` must throw.
template <class Work>
std::string refusal(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    EXPECT_EQ(error.fault(), Fault::input);
    return error.what();
  }
  return "(accepted)";
}

}  // namespace halolab::testing
