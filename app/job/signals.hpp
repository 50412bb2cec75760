#pragma once

namespace halolab::app {

// SIGUSR1, SIGUSR2 and SIGXCPU, which only ask a run to stop. For before MPI_Init: a large job may
// be asked for a checkpoint while it starts.
void catch_checkpoint_signals();

// From here to the end of the process those, SIGTERM, SIGINT and SIGHUP only set a flag, so that a
// second one cannot cut a checkpoint short. Under nohup, SIGHUP is ignored. Call it after MPI_Init,
// which takes SIGUSR1 for itself.
void catch_stop_signals();

bool stop_signalled();
// Whether it was SIGTERM, SIGINT or SIGHUP, which start the grace time.
bool end_signalled();

}  // namespace halolab::app
