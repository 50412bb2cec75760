// MPICH spins in calls that have no polling form, such as MPI_Comm_split. Where ranks share cores,
// each of their steps then costs a time slice, and the tests take several times as long. Unlike
// Open MPI it has no setting to yield, so this wraps the call to UCX that it spins on.
#include <dlfcn.h>

#include <thread>

extern "C" unsigned ucp_worker_progress(void* worker) {
  static const auto of_ucx = reinterpret_cast<unsigned (*)(void*)>(
      dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_worker_progress"));
  const unsigned events = of_ucx(worker);
  if (events == 0) std::this_thread::yield();
  return events;
}
