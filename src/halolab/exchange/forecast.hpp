#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "halolab/exchange/simulator.hpp"

namespace halolab {

enum class Verdict {
  safe,    // completes without MPI buffering a message
  unsafe,  // completes only by buffering
  deadlock,
  faulty,  // its schedule misses a message, or does not wait for one
};

constexpr auto names(Verdict) { return std::array{"safe", "unsafe", "deadlock", "faulty"}; }

// What the simulator expects of one mode.
struct Forecast {
  Verdict verdict = Verdict::safe;
  Playback expected;    // under the eager limit
  Playback unbuffered;  // as with messages above it
  std::string fault;

  // The one that hangs now, or else the one that buffering hides.
  const Cycle& cycle() const { return expected.deadlocks() ? expected.cycle : unbuffered.cycle; }
};

Forecast forecast(const Pattern& pattern, const ModeSpec& mode, std::int64_t eager_limit,
                  const Interconnect& interconnect = {});

}  // namespace halolab
