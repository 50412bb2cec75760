#pragma once

namespace halolab::app {

// SIGUSR1 alone, for before MPI_Init: a large job may be asked for a checkpoint while it starts.
void catch_checkpoint_signal();

// From here to the end of the process SIGUSR1, SIGTERM and SIGINT only set a flag, so that a second
// one cannot cut a checkpoint short. Call it after MPI_Init, which takes SIGUSR1 for itself.
void catch_stop_signals();

bool stop_signalled();
// Whether it was SIGTERM or SIGINT, which start the grace time. SIGUSR1 only asks.
bool end_signalled();

}  // namespace halolab::app
