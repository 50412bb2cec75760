// MPICH spins in calls that have no polling form, such as MPI_Comm_split. Where ranks share cores,
// each of their steps then costs a time slice, and the tests take several times as long. Unlike
// Open MPI it has no setting to yield, so this wraps the call to UCX that it spins on.
#include <dlfcn.h>

#include <chrono>
#include <thread>

namespace {

// A rank that only yields still takes its share of the core from one that has work.
constexpr int polls_before_napping = 20;
constexpr std::chrono::microseconds nap{50};

}  // namespace

extern "C" unsigned ucp_worker_progress(void* worker) {
  static const auto of_ucx = reinterpret_cast<unsigned (*)(void*)>(
      dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_worker_progress"));
  thread_local int idle_polls = 0;

  const unsigned events = of_ucx(worker);
  if (events > 0) {
    idle_polls = 0;
  } else if (idle_polls < polls_before_napping) {
    ++idle_polls;
    std::this_thread::yield();
  } else {
    std::this_thread::sleep_for(nap);
  }
  return events;
}
