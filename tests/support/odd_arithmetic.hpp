#pragma once

#include <Kokkos_Core.hpp>
#include <cfenv>

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

namespace halolab::testing {

// To the end of the scope, all the host's threads round in this mode, and on x86 flush to zero.
class OddArithmetic {
 public:
  explicit OddArithmetic(int rounding) : rounding_(rounding) {
    on_each_thread([rounding](int) {
      std::fesetround(rounding);
#ifdef __SSE2__
      _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
    });
  }
  OddArithmetic(const OddArithmetic&) = delete;
  OddArithmetic& operator=(const OddArithmetic&) = delete;
  ~OddArithmetic() {
    on_each_thread([](int) { std::fesetenv(FE_DFL_ENV); });
  }

  bool holds() const {
    int wrong = 0;
    on_each_thread([&](int) {
      if (std::fegetround() != rounding_ || !flushes()) Kokkos::atomic_add(&wrong, 1);
    });
    return wrong == 0;
  }

 private:
  static bool flushes() {
#ifdef __SSE2__
    return (_mm_getcsr() & _MM_FLUSH_ZERO_ON) != 0;
#else
    return true;
#endif
  }

  template <class Action>
  static void on_each_thread(const Action& action) {
    using Host = Kokkos::DefaultHostExecutionSpace;
    Kokkos::parallel_for(Kokkos::RangePolicy<Host>(0, Host().concurrency()).set_chunk_size(1),
                         action);
    Host().fence();
  }

  int rounding_;
};

}  // namespace halolab::testing
