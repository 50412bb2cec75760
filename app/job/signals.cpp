#include "job/signals.hpp"

#include <atomic>
#include <csignal>

namespace halolab::app {
namespace {

// Any thread may take the signal.
std::atomic<bool> signalled{false};
std::atomic<bool> told_to_end{false};
static_assert(std::atomic<bool>::is_always_lock_free);

bool under_nohup = false;

void look_for_nohup() {
  struct sigaction inherited {};
  under_nohup = sigaction(SIGHUP, nullptr, &inherited) == 0 && inherited.sa_handler == SIG_IGN;
}

// UCX takes SIGHUP as it is loaded, so this must run before any library's constructor.
#ifdef __ELF__
[[gnu::used, gnu::section(".preinit_array")]] void (*before_libraries)() = look_for_nohup;
#else
const bool before_main = (look_for_nohup(), true);
#endif

void catch_signal(int number) {
  struct sigaction action {};
  action.sa_handler = [](int caught) {
    signalled = true;
    if (caught == SIGTERM || caught == SIGINT || caught == SIGHUP) told_to_end = true;
  };
  action.sa_flags = SA_RESTART;
  sigemptyset(&action.sa_mask);
  sigaction(number, &action, nullptr);
}

}  // namespace

void catch_checkpoint_signals() {
  for (const int number : {SIGUSR1, SIGUSR2, SIGXCPU}) catch_signal(number);
}

void catch_stop_signals() {
  catch_checkpoint_signals();
  for (const int number : {SIGTERM, SIGINT}) catch_signal(number);
  if (under_nohup) {
    std::signal(SIGHUP, SIG_IGN);
  } else {
    catch_signal(SIGHUP);
  }
}

bool stop_signalled() { return signalled; }
bool end_signalled() { return told_to_end; }

}  // namespace halolab::app
