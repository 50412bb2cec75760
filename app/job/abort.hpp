#pragma once

#include "job/exit_code.hpp"

namespace halolab::app {

// From the main thread: ends every rank of the job with this exit code.
void abort_job(Exit exit);

// From a thread that may not call MPI, while the main one is stuck inside it: ends every rank of
// the job with this exit code.
[[noreturn]] void abort_stuck_job(Exit exit);

// From such a thread on every rank that is stuck in MPI_Finalize, where it is too late to abort.
[[noreturn]] void leave_stuck_finalize(Exit exit);

}  // namespace halolab::app
