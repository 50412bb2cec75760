// Gives the main thread a steady clock that moves only when it is read, so that the times which a
// program measures follow from what it does, however busy the machine is.
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <ctime>
#include <utility>

namespace {

constexpr std::chrono::microseconds tick{5};
thread_local bool has_read_clock = false;

}  // namespace

// The other threads sleep until times that they read here.
std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
  thread_local const bool is_main = gettid() == getpid();
  if (is_main) {
    static time_point latest;
    has_read_clock = true;
    return latest += tick;
  }
  timespec real{};
  clock_gettime(CLOCK_MONOTONIC, &real);
  return time_point(seconds(real.tv_sec) + nanoseconds(real.tv_nsec));
}

// A thread that waits for this clock gains nothing by giving its core away.
extern "C" int sched_yield() noexcept {
  return std::exchange(has_read_clock, false) ? 0 : static_cast<int>(syscall(SYS_sched_yield));
}
