#pragma once

#include <cfenv>
#include <vector>

namespace halolab {

// nvcc 12.8 crashes on a vector of fenv_t itself, which is a struct without a name.
struct SavedEnvironment : std::fenv_t {};

// To the end of the scope, arithmetic rounds to nearest, keeps subnormal numbers and traps nothing,
// whatever the caller has chosen. The bits of an answer and its error bounds depend on that. The
// caller then gets its modes and its exception flags back.
class [[nodiscard]] DefaultFloatingPoint {
 public:
  enum Threads {
    this_thread,
    kokkos_threads,  // those of the host, and this one
  };

  explicit DefaultFloatingPoint(Threads threads = kokkos_threads);
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() { suspend(); }

  // The caller's own code runs between these two, and what it changes lasts.
  void suspend();
  void resume();

 private:
  std::fenv_t of_this_thread_{};
  std::vector<SavedEnvironment> of_kokkos_threads_;
};

}  // namespace halolab
