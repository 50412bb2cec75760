#include "halolab/solver/methods/direct/fourier.hpp"

#include <fftw3.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>

namespace halolab::direct {
namespace {

// Only the execution of a plan is safe among threads.
std::recursive_mutex planner;

void destroy_plan(fftw_plan plan) {
  const std::lock_guard lock(planner);
  fftw_destroy_plan(plan);
}

fftw_complex* as_complex(double* numbers) { return reinterpret_cast<fftw_complex*>(numbers); }

// To the end of the scope, FFTW forgets what the caller's own plans have taught it.
class WithoutWisdom {
 public:
  WithoutWisdom() { fftw_forget_wisdom(); }
  WithoutWisdom(const WithoutWisdom&) = delete;
  WithoutWisdom& operator=(const WithoutWisdom&) = delete;
  ~WithoutWisdom() {
    fftw_forget_wisdom();
    // Each plan is a list within the list. Even an empty one would take 0.2 ms to check.
    if (std::strchr(wisdom_.get() + 1, '(') != nullptr)
      fftw_import_wisdom_from_string(wisdom_.get());
  }

 private:
  std::lock_guard<std::recursive_mutex> lock_{planner};
  std::unique_ptr<char, void (*)(void*)> wisdom_{fftw_export_wisdom_to_string(), std::free};
};

}  // namespace

bool has_fftw() { return true; }

// The bits depend on the plan, so every rank must have the same one. A plan is therefore estimated,
// never measured, and made without wisdom.
Fourier::Fourier(int length) {
  using Array = double* (FourierArrays::*)();
  FourierArrays sample(length);
  const auto transform = [&](Array from, Array to, int sign) {
    const std::shared_ptr<fftw_plan_s> plan(
        fftw_plan_dft_1d(length, as_complex((sample.*from)()), as_complex((sample.*to)()), sign,
                         FFTW_ESTIMATE | FFTW_DESTROY_INPUT),
        destroy_plan);
    return [=](FourierArrays& arrays) {
      fftw_execute_dft(plan.get(), as_complex((arrays.*from)()), as_complex((arrays.*to)()));
    };
  };
  const WithoutWisdom afresh;
  to_frequencies = transform(&FourierArrays::values, &FourierArrays::frequencies, FFTW_FORWARD);
  to_values = transform(&FourierArrays::frequencies, &FourierArrays::values, FFTW_BACKWARD);
}

}  // namespace halolab::direct
