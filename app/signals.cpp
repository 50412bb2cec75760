#include "signals.hpp"

#include <atomic>
#include <csignal>

namespace halolab::app {
namespace {

// Any thread may take the signal.
std::atomic<bool> signalled{false};
std::atomic<bool> told_to_end{false};
static_assert(std::atomic<bool>::is_always_lock_free);

}  // namespace

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int number) {
    signalled = true;
    if (number != SIGUSR1) told_to_end = true;
  };
  action.sa_flags = SA_RESTART;
  sigemptyset(&action.sa_mask);
  for (const int number : {SIGUSR1, SIGTERM, SIGINT}) sigaction(number, &action, nullptr);
}

bool stop_signalled() { return signalled; }
bool end_signalled() { return told_to_end; }

}  // namespace halolab::app
