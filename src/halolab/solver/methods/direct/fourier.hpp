#pragma once

#include <functional>
#include <vector>

// All that the direct solve takes from FFTW: the transform of complex numbers, which lie in memory
// as a real and an imaginary part in turn.
namespace halolab::direct {

// Whether this build has FFTW. Without it, there is no Fourier.
bool has_fftw();

// The two arrays that a transform works between. Each thread needs its own.
class FourierArrays {
 public:
  explicit FourierArrays(int length) : values_(length / 4 + 1), frequencies_(length / 4 + 1) {}

  double* values() { return values_.front().numbers; }
  double* frequencies() { return frequencies_.front().numbers; }

 private:
  // A plan needs the alignment that it was made with.
  struct alignas(64) CacheLine {
    double numbers[8];
  };

  std::vector<CacheLine> values_;
  std::vector<CacheLine> frequencies_;
};

// There and back multiplies by the length. Each spoils the array that it reads.
struct Fourier {
  explicit Fourier(int length);

  std::function<void(FourierArrays&)> to_frequencies;
  std::function<void(FourierArrays&)> to_values;
};

}  // namespace halolab::direct
