#pragma once

#include <cstdint>
#include <mutex>
#include <string>

#include "compare/compare.hpp"
#include "halolab/measure/stall_timer.hpp"
#include "job/note_timer.hpp"

namespace halolab::app {

// Says how far a long comparison has got, in lines that grow rarer, and names a trial that takes
// long or is stuck. A short comparison gets only the first line.
class TrialLog {
 public:
  TrialLog(const Job& job, std::size_t rows);

  void begin(std::string_view stage, const Choice& choice);

 private:
  std::uint64_t trials_begun();
  void tell_of_long_trial(double seconds);

  const Job& job_;
  NoteTimer note_timer_{/*first=*/5, /*longest=*/120};
  std::mutex mutex_;  // guards the next two, which the stall timer's thread reads
  std::uint64_t trials_ = 0;
  std::string current_;
  std::optional<StallTimer> stall_timer_;
};

}  // namespace halolab::app
