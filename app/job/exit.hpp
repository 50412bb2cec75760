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

// From the main thread: ends every rank of the job with this exit code.
void abort_job(Exit exit);

// From a thread that may not call MPI, while the main one is stuck inside it: ends every rank of
// the job with this exit code.
[[noreturn]] void abort_stuck_job(Exit exit);

// From such a thread on every rank that is stuck in MPI_Finalize, where it is too late to abort.
[[noreturn]] void leave_stuck_finalize(Exit exit);

}  // namespace halolab::app
