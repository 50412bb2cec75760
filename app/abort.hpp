#pragma once

#include "exit_code.hpp"

namespace halolab::app {

// From a thread that may not call MPI, while the main one is stuck inside it: ends every rank of
// the job with this exit code.
[[noreturn]] void abort_stuck_job(Exit exit);

}  // namespace halolab::app
