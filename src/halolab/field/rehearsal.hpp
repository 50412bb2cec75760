#pragma once

#include <algorithm>
#include <cstdint>

// Counts what each of a GPU's threads would do, in the build that rehearses one on the CPU. A step
// is a basic block of a source that is compiled to report them.
namespace halolab::rehearsal {

inline std::int64_t steps = 0;
inline std::int64_t most_steps_of_a_thread = 0;

// Lives as long as one thread would.
struct Thread {
  std::int64_t steps_before = steps;

  ~Thread() { most_steps_of_a_thread = std::max(most_steps_of_a_thread, steps - steps_before); }
};

}  // namespace halolab::rehearsal
