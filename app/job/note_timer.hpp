#pragma once

#include <algorithm>

#include "halolab/measure/clock.hpp"

namespace halolab::app {

// When to say how far long work has got. Short work gets no note, and the notes grow rarer.
class NoteTimer {
 public:
  // The seconds before the first note, and the most between two.
  explicit NoteTimer(double first = 2, double longest = 60) : interval_(first), longest_(longest) {}

  // If it is, the wait for the next one begins.
  bool is_due() {
    if (since_note_.seconds() < interval_) return false;
    since_note_ = {};
    interval_ = std::min(2 * interval_, longest_);
    return true;
  }

 private:
  Stopwatch since_note_;
  double interval_;
  double longest_;
};

}  // namespace halolab::app
