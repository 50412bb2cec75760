#pragma once

namespace halolab::app {

// From a thread that may not call MPI, while the main one is stuck inside it: ends every rank of
// the job with the exit code for a deadlock.
[[noreturn]] void abort_deadlocked_job();

}  // namespace halolab::app
