// The benchmark problem by cuFFT, from f in device memory to u there. Planning is not timed.
//
//   nvcc -O3 -std=c++17 -arch=sm_90 cufft_peer.cu -lcufft -o cufft_peer && ./cufft_peer 8192
//
// cuFFT has no sine transform, and padding to an odd extension would quadruple the data. Instead:
// flipping the sign of every second cell turns the DST-II into a DCT-II with its modes reversed,
// and putting the even cells before the reversed odd ones turns that into a real FFT of the same
// size (Makhoul's method). One kernel then does all that lies between the two FFTs.

#include <cuda_runtime.h>
#include <cufft.h>
#include <thrust/complex.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Complex = thrust::complex<double>;

constexpr int block = 256;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void check(cufftResult status) {
  if (status != CUFFT_SUCCESS) throw std::runtime_error("cuFFT error " + std::to_string(status));
}

__device__ int folded(int index, int n) { return index % 2 == 0 ? index / 2 : n - 1 - index / 2; }

// Into the FFT's order, or back out of it.
template <bool into>
__global__ void reorder(const double* __restrict__ from, double* __restrict__ to, int n) {
  const int j = blockIdx.y;
  const int first = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
#pragma unroll
  for (int i = first; i < first + 2; ++i) {
    if (i >= n) return;
    const std::size_t plain = std::size_t(j) * n + i;
    const std::size_t fold = std::size_t(folded(j, n)) * n + folded(i, n);
    const double sign = (i + j) % 2 == 0 ? 1.0 : -1.0;
    to[into ? fold : plain] = sign * from[into ? plain : fold];
  }
}

// Rows j and n - j of the twiddled spectrum hold the cosine coefficients a, b, c and d of the modes
// (i, j), (n - i, n - j), (i, n - j) and (n - i, j), as (a - b) - I(c + d) and (c - d) - I(a + b).
__global__ void divide_by_eigenvalues(Complex* spectrum, const Complex* __restrict__ twiddles,
                                      const double* __restrict__ eigenvalues, int n) {
  const int columns = n / 2 + 1;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int j = blockIdx.y;
  if (i >= columns) return;
  Complex& low = spectrum[std::size_t(j) * columns + i];
  Complex& high = spectrum[std::size_t(j == 0 ? 0 : n - j) * columns + i];
  const Complex low_twiddle = twiddles[i] * twiddles[j];
  const Complex high_twiddle = twiddles[i] * twiddles[n - j];
  const Complex p = low_twiddle * low;
  const Complex q = high_twiddle * high;
  const double a = (p.real() - q.imag()) / (eigenvalues[i] + eigenvalues[j]);
  const double b = (-p.real() - q.imag()) / (eigenvalues[n - i] + eigenvalues[n - j]);
  const double c = (q.real() - p.imag()) / (eigenvalues[i] + eigenvalues[n - j]);
  const double d = (-q.real() - p.imag()) / (eigenvalues[n - i] + eigenvalues[j]);
  high = conj(high_twiddle) * Complex(c - d, -a - b);
  low = conj(low_twiddle) * Complex(a - b, -c - d);
}

class Plan {
 public:
  Plan(int n, cufftType type) { check(cufftPlan2d(&handle_, n, n, type)); }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { cufftDestroy(handle_); }

  cufftHandle get() const { return handle_; }

 private:
  cufftHandle handle_ = 0;
};

class SineSolver {
 public:
  explicit SineSolver(int n)
      : n_(n),
        folded_(std::size_t(n) * n),
        spectrum_(std::size_t(n) * (n / 2 + 1)),
        forward_(n, CUFFT_D2Z),
        backward_(n, CUFFT_Z2D) {
    const double step = std::acos(-1.0) / (2.0 * n);
    std::vector<Complex> twiddles(n + 1);
    std::vector<double> eigenvalues(n + 1);
    for (int mode = 0; mode <= n; ++mode) {
      twiddles[mode] = Complex(std::cos(step * mode), -std::sin(step * mode));
      const double root = 2.0 * n * std::sin(step * (n - mode));
      eigenvalues[mode] = root * root * (2.0 * n * n);  // with the normalisation
    }
    eigenvalues[n] = eigenvalues[0];  // there is no mode n: its coefficients are zero
    twiddles_ = twiddles;
    eigenvalues_ = eigenvalues;
  }

  void solve(const double* f, double* u) {
    double* folded = folded_.data().get();
    Complex* spectrum = spectrum_.data().get();
    auto* cufft_spectrum = reinterpret_cast<cufftDoubleComplex*>(spectrum);
    const int half = n_ / 2 + 1;
    const int blocks = (half + block - 1) / block;

    reorder<true><<<dim3(blocks, n_), block>>>(f, folded, n_);
    check(cufftExecD2Z(forward_.get(), folded, cufft_spectrum));
    divide_by_eigenvalues<<<dim3(blocks, half), block>>>(spectrum, twiddles_.data().get(),
                                                         eigenvalues_.data().get(), n_);
    check(cufftExecZ2D(backward_.get(), cufft_spectrum, folded));
    reorder<false><<<dim3(blocks, n_), block>>>(folded, u, n_);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
  }

 private:
  int n_;
  thrust::device_vector<double> folded_;
  thrust::device_vector<Complex> spectrum_;
  thrust::device_vector<Complex> twiddles_;
  thrust::device_vector<double> eigenvalues_;
  Plan forward_;
  Plan backward_;
};

// A function of x² and y² at every cell centre.
template <class Function>
std::vector<double> tabulate(int n, const Function& function) {
  const auto squared_centre = [n](int index) { return std::pow((index + 0.5) / n, 2); };
  std::vector<double> values;
  values.reserve(std::size_t(n) * n);
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) values.push_back(function(squared_centre(i), squared_centre(j)));
  }
  return values;
}

// NaN if any cell is.
double max_error(const thrust::device_vector<double>& device_u, int n) {
  std::vector<double> u(device_u.size());
  thrust::copy(device_u.begin(), device_u.end(), u.begin());
  const auto exact =
      tabulate(n, [](double xx, double yy) { return (xx - xx * xx) * (yy * yy - yy); });
  double largest = 0.0;
  for (std::size_t cell = 0; cell < u.size(); ++cell) {
    if (std::isnan(u[cell])) return u[cell];
    largest = std::max(largest, std::abs(u[cell] - exact[cell]));
  }
  return largest;
}

void benchmark(int n) {
  const thrust::device_vector<double> f = tabulate(n, [](double xx, double yy) {
    return 2 * ((1 - 6 * xx) * yy * (1 - yy) + (1 - 6 * yy) * xx * (1 - xx));
  });
  thrust::device_vector<double> u(f.size());
  SineSolver solver(n);
  solver.solve(f.data().get(), u.data().get());  // warms up

  std::vector<double> seconds(21);
  for (double& sample : seconds) {
    const auto start = std::chrono::steady_clock::now();
    solver.solve(f.data().get(), u.data().get());
    sample = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(seconds.begin(), seconds.end());
  std::printf("{\"peer\": \"cuFFT %d\", \"cells\": %d, \"seconds\": %.6e, \"max_error\": %.6e}\n",
              CUFFT_VERSION, n, seconds[seconds.size() / 2], max_error(u, n));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const int n = argc == 2 ? std::stoi(argv[1]) : 0;
    if (n < 2 || n > 32768) throw std::runtime_error("usage: cufft_peer CELLS, from 2 to 32768");
    benchmark(n);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
