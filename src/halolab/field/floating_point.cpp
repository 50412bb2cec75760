#include "halolab/field/floating_point.hpp"

#include <Kokkos_Core.hpp>

namespace halolab {
namespace {

using HostThreads = Kokkos::DefaultHostExecutionSpace;

void save_and_reset(std::fenv_t* saved) {
  std::fegetenv(saved);
  std::fesetenv(FE_DFL_ENV);
}

// A static schedule gives each thread one environment, and the same one every time.
template <class Action>
void on_each_thread(std::vector<SavedEnvironment>& environments, const Action& action) {
  if (environments.empty()) return;
  Kokkos::RangePolicy<HostThreads, Kokkos::Schedule<Kokkos::Static>> threads(
      0, static_cast<int>(environments.size()));
  Kokkos::parallel_for("halolab::floating_point", threads.set_chunk_size(1),
                       [&](int thread) { action(&environments[thread]); });
  HostThreads().fence();
}

}  // namespace

DefaultFloatingPoint::DefaultFloatingPoint(Threads threads) {
  if (threads == kokkos_threads && HostThreads().concurrency() > 1)
    of_kokkos_threads_.resize(HostThreads().concurrency());
  resume();
}

// Kokkos's threads come first, so that any which start only now inherit the caller's environment.
void DefaultFloatingPoint::resume() {
  std::fegetenv(&of_this_thread_);
  on_each_thread(of_kokkos_threads_, save_and_reset);
  std::fesetenv(FE_DFL_ENV);
}

void DefaultFloatingPoint::suspend() {
  on_each_thread(of_kokkos_threads_, [](const std::fenv_t* saved) { std::fesetenv(saved); });
  std::fesetenv(&of_this_thread_);
}

}  // namespace halolab
