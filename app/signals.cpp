#include "signals.hpp"

#include <atomic>
#include <csignal>

namespace halolab::app {
namespace {

// Any thread may take the signal.
std::atomic<bool> signalled{false};
std::atomic<bool> told_to_end{false};
static_assert(std::atomic<bool>::is_always_lock_free);

void catch_signal(int number) {
  struct sigaction action {};
  action.sa_handler = [](int caught) {
    signalled = true;
    if (caught != SIGUSR1) told_to_end = true;
  };
  action.sa_flags = SA_RESTART;
  sigemptyset(&action.sa_mask);
  sigaction(number, &action, nullptr);
}

}  // namespace

void catch_checkpoint_signal() { catch_signal(SIGUSR1); }

void catch_stop_signals() {
  for (const int number : {SIGUSR1, SIGTERM, SIGINT}) catch_signal(number);
}

bool stop_signalled() { return signalled; }
bool end_signalled() { return told_to_end; }

}  // namespace halolab::app
