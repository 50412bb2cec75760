// FFTW's own sine and cosine transforms do not use vector instructions, and are several times
// slower than its Fourier transforms. So a line is folded, Fourier transformed and rotated instead,
// which is Makhoul's method.
#include "halolab/solver/methods/direct/line_transform.hpp"

#include <fftw3.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <mutex>
#include <numbers>

#include "halolab/field/for_each_cell.hpp"

namespace halolab::direct {
namespace {

// Only the execution of a plan is safe among threads.
std::mutex planner;

void destroy_plan(fftw_plan plan) {
  const std::lock_guard lock(planner);
  fftw_destroy_plan(plan);
}

using Plan = std::unique_ptr<fftw_plan_s, void (*)(fftw_plan)>;

// The bits depend on the plan, so every rank must have the same one. A plan is therefore estimated,
// never measured, and made without whatever the caller's own plans have taught FFTW.
template <class Make>
Plan estimated_plan(int cells, const Make& make) {
  LineTransform::Scratch scratch(cells);
  const std::lock_guard lock(planner);
  const std::unique_ptr<char, void (*)(void*)> wisdom(fftw_export_wisdom_to_string(), std::free);
  fftw_forget_wisdom();
  fftw_plan plan = make(scratch.input(), scratch.output(), FFTW_ESTIMATE | FFTW_DESTROY_INPUT);
  fftw_forget_wisdom();
  fftw_import_wisdom_from_string(wisdom.get());
  return {plan, destroy_plan};
}

fftw_complex* as_complex(double* values) { return reinterpret_cast<fftw_complex*>(values); }

// Of the mode that has so many half waves in a line.
double eigenvalue(double half_waves, int cells) {
  return std::pow(2 * std::sin(std::numbers::pi * half_waves / (2.0 * cells)), 2);
}

// The cosines and sines, in turn, of `first`, `first + step`, and so on.
std::vector<double> rotations(int count, double first, double step) {
  std::vector<double> table;
  for (int n = 0; n < count; ++n)
    table.insert(table.end(), {std::cos(first + n * step), std::sin(first + n * step)});
  return table;
}

// Turns complex numbers by the angles of a table, or back.
template <bool back>
void rotate(const double* from, const std::vector<double>& table, double* to) {
  const double* const angle = table.data();
  const std::ptrdiff_t values = std::ssize(table);
  HALOLAB_INDEPENDENT
  for (std::ptrdiff_t n = 0; n < values; n += 2) {
    const double cosine = angle[n];
    const double sine = back ? -angle[n + 1] : angle[n + 1];
    const double real = from[n];
    const double imaginary = from[n + 1];
    to[n] = cosine * real - sine * imaginary;
    to[n + 1] = cosine * imaginary + sine * real;
  }
}

// Lists the even cells, and then the odd ones backwards. Each kind has a factor.
void fold(const double* cells, std::ptrdiff_t count, double even, double odd, double* folded) {
  HALOLAB_INDEPENDENT
  for (std::ptrdiff_t n = 0; n < count / 2; ++n) {
    folded[n] = even * cells[2 * n];
    folded[count - 1 - n] = odd * cells[2 * n + 1];
  }
  if (count % 2 == 1) folded[count / 2] = even * cells[count - 1];
}

void unfold(const double* folded, std::ptrdiff_t count, double odd, double* cells) {
  HALOLAB_INDEPENDENT
  for (std::ptrdiff_t n = 0; n < count / 2; ++n) {
    cells[2 * n] = 0.0 + folded[n];
    cells[2 * n + 1] = 0.0 + odd * folded[count - 1 - n];
  }
  if (count % 2 == 1) cells[count - 1] = 0.0 + folded[count / 2];
}

// Negating the odd cells turns each Neumann end into a Dirichlet end, and the reverse. So cosines
// serve all ends, and a mode with m half waves takes the place of that with cells - m.
double sign_of_odd_cells(BoundaryType lower) { return lower == BoundaryType::neumann ? 1.0 : -1.0; }

// Of n real values, this gives the complex frequencies from 1 to (n - 1) / 2, and then the real
// ones: n / 2 if n is even, and 0.
class RealFourier : public LineTransform {
 protected:
  explicit RealFourier(int cells)
      : cells_(cells),
        pairs_((cells - 1) / 2),
        forward_(estimated_plan(cells,
                                [&](double* in, double* out, unsigned flags) {
                                  return fftw_plan_dft_r2c_1d(cells, in, as_complex(out), flags);
                                })),
        backward_(estimated_plan(cells, [&](double* in, double* out, unsigned flags) {
          return fftw_plan_dft_c2r_1d(cells, as_complex(out), in, flags);
        })) {}

  // From the scratch's input. The complex frequencies are left to the caller, at pairs_in().
  void transform(Scratch& scratch, double* modes) const {
    fftw_execute_dft_r2c(forward_.get(), scratch.input(), as_complex(scratch.output()));
    if (cells_ % 2 == 0) modes[cells_ - 2] = scratch.output()[cells_];
    modes[cells_ - 1] = scratch.output()[0];
  }
  void invert(const double* modes, Scratch& scratch) const {
    if (cells_ % 2 == 0) scratch.output()[cells_] = modes[cells_ - 2];
    scratch.output()[0] = modes[cells_ - 1];
    fftw_execute_dft_c2r(backward_.get(), as_complex(scratch.output()), scratch.input());
  }
  static double* pairs_in(Scratch& scratch) { return scratch.output() + 2; }

  // From the half waves of each frequency's real part, and of its imaginary part.
  template <class Real, class Imaginary>
  void list_eigenvalues(const Real& real, const Imaginary& imaginary) {
    for (int k = 1; k <= pairs_; ++k) {
      eigenvalues_.insert(eigenvalues_.end(),
                          {eigenvalue(real(k), cells_), eigenvalue(imaginary(k), cells_)});
    }
    if (cells_ % 2 == 0) eigenvalues_.push_back(eigenvalue(real(cells_ / 2), cells_));
    eigenvalues_.push_back(eigenvalue(real(0), cells_));
  }

  int cells_;
  int pairs_;

 private:
  Plan forward_;
  Plan backward_;
};

class PeriodicEnds final : public RealFourier {
 public:
  explicit PeriodicEnds(int cells) : RealFourier(cells) {
    const auto half_waves = [](int frequency) { return 2 * frequency; };
    list_eigenvalues(half_waves, half_waves);
  }

  void to_modes(const double* cells, double* modes, Scratch& scratch) const override {
    std::transform(cells, cells + cells_, scratch.input(),
                   [scale = 1.0 / cells_](double value) { return scale * value; });
    transform(scratch, modes);
    std::copy_n(pairs_in(scratch), 2 * pairs_, modes);
  }
  void to_cells(const double* modes, double* cells, Scratch& scratch) const override {
    std::copy_n(modes, 2 * pairs_, pairs_in(scratch));
    invert(modes, scratch);
    std::transform(scratch.input(), scratch.input() + cells_, cells,
                   [](double value) { return 0.0 + value; });
  }
};

// Both Neumann or both Dirichlet: the cosine transform of type II, and back by type III.
class LikeEnds final : public RealFourier {
 public:
  LikeEnds(int cells, BoundaryType ends)
      : RealFourier(cells),
        odd_(sign_of_odd_cells(ends)),
        rotations_(rotations(pairs_, -std::numbers::pi / (2.0 * cells),
                             -std::numbers::pi / (2.0 * cells))) {
    const auto half_waves = [&](int k) { return odd_ > 0 ? k : cells - k; };
    list_eigenvalues(half_waves, [&](int k) { return half_waves(cells - k); });
  }

  void to_modes(const double* cells, double* modes, Scratch& scratch) const override {
    fold(cells, cells_, 1.0 / cells_, odd_ / cells_, scratch.input());
    transform(scratch, modes);
    rotate<false>(pairs_in(scratch), rotations_, modes);
  }
  void to_cells(const double* modes, double* cells, Scratch& scratch) const override {
    rotate<true>(modes, rotations_, pairs_in(scratch));
    invert(modes, scratch);
    unfold(scratch.input(), cells_, odd_, cells);
  }

 private:
  double odd_;
  std::vector<double> rotations_;
};

// One Neumann and one Dirichlet: the cosine transform of type IV, which is its own inverse. It
// takes a complex Fourier transform, and so twice the time.
class UnlikeEnds final : public LineTransform {
 public:
  UnlikeEnds(int cells, BoundaryType lower)
      : cells_(cells),
        odd_(sign_of_odd_cells(lower)),
        before_(rotations(cells, 0.0, -std::numbers::pi / cells)),
        after_(
            rotations(cells, -std::numbers::pi / (4.0 * cells), -std::numbers::pi / (2.0 * cells))),
        plan_(estimated_plan(cells, [&](double* in, double* out, unsigned flags) {
          return fftw_plan_dft_1d(cells, as_complex(in), as_complex(out), FFTW_FORWARD, flags);
        })) {
    for (int k = 0; k < cells; ++k)
      eigenvalues_.push_back(eigenvalue(odd_ > 0 ? k + 0.5 : cells - k - 0.5, cells));
  }

  void to_modes(const double* cells, double* modes, Scratch& scratch) const override {
    fold(cells, cells_, 2.0 / cells_, -2 * odd_ / cells_, scratch.output());
    transform_folded(scratch, modes);
  }
  void to_cells(const double* modes, double* cells, Scratch& scratch) const override {
    fold(modes, cells_, 1.0, -1.0, scratch.output());
    transform_folded(scratch, cells);
    for (std::ptrdiff_t n = 0; n < cells_; ++n)
      cells[n] = 0.0 + (n % 2 == 1 ? odd_ : 1.0) * cells[n];
  }

 private:
  // From the scratch's output, which is free until FFTW writes it.
  void transform_folded(Scratch& scratch, double* result) const {
    double* const in = scratch.input();
    double* const out = scratch.output();
    const double* const before = before_.data();
    const double* const after = after_.data();
    HALOLAB_INDEPENDENT
    for (std::ptrdiff_t n = 0; n < cells_; ++n) {
      in[2 * n] = out[n] * before[2 * n];
      in[2 * n + 1] = out[n] * before[2 * n + 1];
    }
    fftw_execute_dft(plan_.get(), as_complex(in), as_complex(out));
    HALOLAB_INDEPENDENT
    for (std::ptrdiff_t n = 0; n < cells_; ++n)
      result[n] = out[2 * n] * after[2 * n] - out[2 * n + 1] * after[2 * n + 1];
  }

  int cells_;
  double odd_;
  std::vector<double> before_;
  std::vector<double> after_;
  Plan plan_;
};

}  // namespace

bool has_fftw() { return true; }

std::unique_ptr<LineTransform> LineTransform::make(int cells, BoundaryType lower,
                                                   BoundaryType upper) {
  if (lower == BoundaryType::periodic) return std::make_unique<PeriodicEnds>(cells);
  if (lower == upper) return std::make_unique<LikeEnds>(cells, lower);
  return std::make_unique<UnlikeEnds>(cells, lower);
}

}  // namespace halolab::direct
