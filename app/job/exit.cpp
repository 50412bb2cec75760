#include "job/exit.hpp"

#include <mpi.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <string_view>
#include <thread>

namespace halolab::app {
namespace {

const pthread_t main_thread = pthread_self();
std::atomic<int> abort_code;

// NOLINTNEXTLINE(bugprone-signal-handler): not safe here, which is why there is a way out below.
void abort_on_signal(int) { MPI_Abort(MPI_COMM_WORLD, abort_code); }

void freeze_on_signal(int) {
  while (true) pause();
}

void interrupt_main_thread(void (*handler)(int)) {
  std::signal(SIGUSR2, handler);
  pthread_kill(main_thread, SIGUSR2);
  std::this_thread::sleep_for(std::chrono::seconds(1));
}

// mpiexec drops what it has not yet read when a rank aborts.
void let_launcher_relay_output() {
  for (int attempt = 0; attempt < 10; ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    int unread = 0;
    if (ioctl(STDERR_FILENO, FIONREAD, &unread) != 0 || unread == 0) return;
  }
}

// What MPI_Finalize would say last, in PMI's words. Without it, MPICH's launcher takes the exit for
// a crash, and kills the ranks that are slower to leave.
void take_leave_of_launcher() {
  const char* const descriptor = std::getenv("PMI_FD");
  if (descriptor == nullptr) return;
  pollfd launcher{std::atoi(descriptor), POLLIN, 0};
  constexpr std::string_view farewell = "cmd=finalize\n";
  if (send(launcher.fd, farewell.data(), farewell.size(), MSG_NOSIGNAL) < 0) return;
  // The answer must find the socket open. The launcher then closes its end.
  char answer = 0;
  while (poll(&launcher, 1, /*milliseconds=*/500) > 0 && recv(launcher.fd, &answer, 1, 0) > 0) {
  }
}

}  // namespace

void abort_job(Exit exit) {
  let_launcher_relay_output();
  MPI_Abort(MPI_COMM_WORLD, static_cast<int>(exit));
}

// If this process just exited, the launcher would kill the others and report their signal instead
// of the code. So the main thread is interrupted, and aborts.
void abort_stuck_job(Exit exit) {
  abort_code = static_cast<int>(exit);
  let_launcher_relay_output();
  interrupt_main_thread(abort_on_signal);
  std::_Exit(abort_code);
}

// One rank's exit can set another free, and mpiexec then fails, with 255, as it tries to answer the
// rank that has gone. So all stand still before any leaves.
void leave_stuck_finalize(Exit exit) {
  interrupt_main_thread(freeze_on_signal);
  take_leave_of_launcher();
  std::_Exit(static_cast<int>(exit));
}

}  // namespace halolab::app
