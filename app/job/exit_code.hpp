#pragma once

namespace halolab::app {

// The same on every rank.
enum class Exit {
  done = 0,
  failure = 1,    // of I/O, memory or MPI
  bad_input = 2,  // or command line, or launch
  unsolved = 3,   // not converged, or diverged
  deadlock = 4,
  wrong_data = 5,
  too_slow = 6,  // beside a baseline
  interrupted = 75,
};

}  // namespace halolab::app
