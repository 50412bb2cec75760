#pragma once

#include <functional>
#include <vector>

#include "halolab/solver/level/timed_level.hpp"

// Temporal blocking for any sequence of loops, in place and with a halo of one cell.
namespace halolab {

struct Loop {
  int reach;  // how many cells away from its own it reads
  std::function<void(const Box&)> run;
  std::function<void()> exchange{};  // fills the ghost values that it reads
};

using Chain = std::vector<Loop>;

inline Chain operator+(Chain first, const Chain& then) {
  first.insert(first.end(), then.begin(), then.end());
  return first;
}

// Has the effect of each loop in order, after its exchange, on the whole tile. A GPU does just
// that. A CPU makes one trip through memory, and calls `run` on small boxes, from several threads.
void run_chain(TimedLevel& level, Work work, const Chain& chain);

}  // namespace halolab
