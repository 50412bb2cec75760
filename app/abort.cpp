#include "abort.hpp"

#include <mpi.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>

namespace halolab::app {
namespace {

const pthread_t main_thread = pthread_self();
std::atomic<int> abort_code;

// NOLINTNEXTLINE(bugprone-signal-handler): not safe here, which is why there is a way out below.
void abort_on_signal(int) { MPI_Abort(MPI_COMM_WORLD, abort_code); }

}  // namespace

// If this process just exited, the launcher would kill the others and report their signal instead
// of the code. So the main thread is interrupted, and aborts.
void abort_stuck_job(Exit exit) {
  abort_code = static_cast<int>(exit);
  constexpr std::chrono::milliseconds for_the_launcher_to_relay_output(100);
  std::this_thread::sleep_for(for_the_launcher_to_relay_output);
  std::signal(SIGUSR2, abort_on_signal);
  pthread_kill(main_thread, SIGUSR2);
  std::this_thread::sleep_for(std::chrono::seconds(1));
  std::_Exit(abort_code);
}

}  // namespace halolab::app
