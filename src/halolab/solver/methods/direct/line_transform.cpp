// FFTW's sine and cosine transforms do not use vector instructions, and its real transforms are
// slow to plan. So a line is reordered, put through a complex transform, and its frequencies turned
// by a table of angles. That is Makhoul's method.
#include "halolab/solver/methods/direct/line_transform.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "halolab/field/for_each_cell.hpp"
#include "halolab/solver/operator/stencil.hpp"

namespace halolab::direct {
namespace {

using std::numbers::pi;
using Complex = std::complex<double>;

// Factors as the loops read them, real and imaginary parts in turn.
template <class Factor>
std::vector<double> table_of(int count, const Factor& factor) {
  std::vector<double> table;
  for (int k = 0; k < count; ++k) {
    const Complex value = factor(k);
    table.insert(table.end(), {value.real(), value.imag()});
  }
  return table;
}

// How a line's cells are listed for the Fourier transform.
struct Order {
  std::ptrdiff_t cells;
  bool is_folded;    // the even cells, and then the odd ones backwards
  double odd = 1.0;  // if so, the sign that those get

  void list(const double* line, double* listed) const {
    if (!is_folded) return void(std::copy_n(line, cells, listed));
    const Order own = *this;
    HALOLAB_INDEPENDENT
    for (std::ptrdiff_t n = 0; n < own.cells / 2; ++n) {
      listed[n] = line[2 * n];
      listed[own.cells - 1 - n] = own.odd * line[2 * n + 1];
    }
    if (cells % 2 == 1) listed[cells / 2] = line[cells - 1];
  }
  // Adding 0 turns -0 into 0.
  void put_back(const double* listed, double* line) const {
    if (!is_folded) {
      std::transform(listed, listed + cells, line, [](double value) { return 0.0 + value; });
      return;
    }
    const Order own = *this;
    HALOLAB_INDEPENDENT
    for (std::ptrdiff_t n = 0; n < own.cells / 2; ++n) {
      line[2 * n] = 0.0 + listed[n];
      line[2 * n + 1] = 0.0 + own.odd * listed[own.cells - 1 - n];
    }
    if (cells % 2 == 1) line[cells - 1] = 0.0 + listed[cells / 2];
  }
};

// What the conditions at a line's ends ask of its transform. Frequency k gives two modes: its real
// and its imaginary part, once it is turned by angle(k).
//
// Negating the odd cells turns a Neumann end into a Dirichlet end, and the reverse. So cosines
// serve both, and the mode with m half waves takes the place of that with cells - m.
struct Ends {
  int cells;
  BoundaryType lower;
  BoundaryType upper;

  bool is_periodic() const { return lower == BoundaryType::periodic; }
  bool are_alike() const { return lower == upper; }
  Order order() const {
    return {cells, !is_periodic(), upper == BoundaryType::dirichlet ? -1.0 : 1.0};
  }
  double angle(double k) const { return is_periodic() ? 0.0 : -pi * k / (2.0 * cells); }
  double of_cosine(double half_waves) const {
    return eigenvalue_of(lower == BoundaryType::neumann ? half_waves : cells - half_waves, cells);
  }
  double of_real_part(double k) const {
    return is_periodic() ? eigenvalue_of(2 * k, cells) : of_cosine(k);
  }
  double of_imaginary_part(double k) const {
    return is_periodic() ? eigenvalue_of(2 * k, cells) : of_cosine(cells - k);
  }
};

// Puts the real parts of complex numbers first, and then the imaginary parts.
void separate_parts(const double* in_turn, std::ptrdiff_t count, double* apart) {
  HALOLAB_INDEPENDENT
  for (std::ptrdiff_t k = 0; k < count; ++k) {
    apart[k] = in_turn[2 * k];
    apart[count + k] = in_turn[2 * k + 1];
  }
}

// Gives own(k) z[k] + mirrored(k) conj(z[count - k]), from k = 1. The complex numbers that it reads
// have their parts apart, since only then does a loop that reads backwards vectorise.
class Mixing {
 public:
  Mixing() = default;
  template <class Own, class Mirrored>
  Mixing(int count, const Own& own, const Mirrored& mirrored)
      : count_(count), factors_(4 * count_) {
    separate_parts(table_of(count, own).data(), count, factors_.data());
    separate_parts(table_of(count, mirrored).data(), count, factors_.data() + 2 * count_);
  }

  template <int stride>
  void apply(const double* z, double* real, double* imaginary) const {
    const std::ptrdiff_t count = count_;
    const double* const a = factors_.data();
    const double* const b = a + 2 * count;
    HALOLAB_INDEPENDENT
    for (std::ptrdiff_t k = 1; k < count; ++k) {
      const auto sum = [&](double first, double second, double third, double fourth) {
        return multiply_add(a[k], first, a[count + k] * second) +
               multiply_add(b[k], third, b[count + k] * fourth);
      };
      const double x = z[k];
      const double y = z[count + k];
      const double mirrored_x = z[count - k];
      const double mirrored_y = z[2 * count - k];
      real[stride * k] = sum(x, -y, mirrored_x, mirrored_y);
      imaginary[stride * k] = sum(y, x, -mirrored_y, mirrored_x);
    }
  }

 private:
  std::ptrdiff_t count_ = 0;
  std::vector<double> factors_;
};

// The usual case. Pairs of values pass as complex numbers through a transform of half the length,
// and one pass then parts their frequencies and turns them.
class EvenWithLikeEnds final : public LineTransform {
 public:
  explicit EvenWithLikeEnds(const Ends& ends)
      : order_(ends.order()), half_(ends.cells / 2), fourier_(half_) {
    const auto turn = [&](int k) { return std::polar(0.5, ends.angle(k)); };
    const auto shift = [&](int k) { return std::polar(1.0, pi / 2 - pi * k / half_); };
    const double scale = 1.0 / half_;
    parting_ = {half_, [&](int k) { return scale * turn(k) * (1.0 - shift(k)); },
                [&](int k) { return scale * turn(k) * (1.0 + shift(k)); }};
    joining_ = {half_, [&](int k) { return conj(turn(k) * (1.0 - shift(k))); },
                [&](int k) { return turn(half_ - k) * conj(1.0 + shift(k)); }};
    for (int k = 0; k < half_; ++k) eigenvalues_.push_back(ends.of_real_part(k));
    eigenvalues_.push_back(ends.of_real_part(half_));
    for (int k = 1; k < half_; ++k) eigenvalues_.push_back(ends.of_imaginary_part(k));
  }

  // The frequencies 0 and `half` are real, and share the first complex number.
  void to_modes(const double* cells, double* modes, FourierArrays& arrays) const override {
    double* const z = arrays.values();
    order_.list(cells, z);
    fourier_.to_frequencies(arrays);
    separate_parts(arrays.frequencies(), half_, z);
    modes[0] = (z[0] + z[half_]) / (2 * half_);
    modes[half_] = (z[0] - z[half_]) / (2 * half_);
    parting_.apply<1>(z, modes, modes + half_);
  }
  void to_cells(const double* modes, double* cells, FourierArrays& arrays) const override {
    double* const z = arrays.frequencies();
    z[0] = modes[0] + modes[half_];
    z[1] = modes[0] - modes[half_];
    joining_.apply<2>(modes, z, z + 1);
    fourier_.to_values(arrays);
    order_.put_back(arrays.values(), cells);
  }

 private:
  Order order_;
  int half_;
  Fourier fourier_;
  Mixing parting_;
  Mixing joining_;
};

// Any other line takes a transform of its whole length, and so twice the time. Half of the
// frequencies mirror the others, and are left out. In an odd line, one is its own mirror image.
class AnyLine final : public LineTransform {
 public:
  explicit AnyLine(const Ends& ends)
      : order_(ends.order()),
        cells_(ends.cells),
        first_pair_(ends.are_alike() ? 1 : 0),
        unpaired_(ends.are_alike() ? 0 : ends.cells / 2),
        fourier_(ends.cells) {
    const double shift = ends.are_alike() ? 0.0 : 0.5;  // unlike ends add a quarter wave
    const auto frequency = [&](int pair) {
      return static_cast<double>(first_pair_ + pair) + shift;
    };
    const int pairs = ends.cells / 2;
    shifts_ = table_of(ends.cells,
                       [&](int n) { return std::polar(1.0, -2 * pi * shift * n / ends.cells); });
    turns_ =
        table_of(pairs, [&](int pair) { return std::polar(1.0, ends.angle(frequency(pair))); });
    for (int pair = 0; pair < pairs; ++pair) {
      eigenvalues_.insert(eigenvalues_.end(), {ends.of_real_part(frequency(pair)),
                                               ends.of_imaginary_part(frequency(pair))});
    }
    if (ends.cells % 2 == 1)
      eigenvalues_.push_back(ends.of_real_part(static_cast<double>(unpaired_) + shift));
  }

  void to_modes(const double* cells, double* modes, FourierArrays& arrays) const override {
    double* const values = arrays.values();
    double* const frequencies = arrays.frequencies();
    const double* const shift = shifts_.data();
    order_.list(cells, frequencies);  // which is free until the transform
    HALOLAB_INDEPENDENT
    for (std::ptrdiff_t n = 0; n < cells_; ++n) {
      values[2 * n] = frequencies[n] * shift[2 * n];
      values[2 * n + 1] = frequencies[n] * shift[2 * n + 1];
    }
    fourier_.to_frequencies(arrays);
    const double scale = 1.0 / static_cast<double>(cells_);
    turn(frequencies + 2 * first_pair_, 2 * scale, 2 * scale, modes);
    if (cells_ % 2 == 1) modes[cells_ - 1] = scale * frequencies[2 * unpaired_];
  }
  void to_cells(const double* modes, double* cells, FourierArrays& arrays) const override {
    double* const values = arrays.values();
    double* const frequencies = arrays.frequencies();
    const double* const shift = shifts_.data();
    std::fill_n(frequencies, 2 * cells_, 0.0);
    turn(modes, 1.0, -1.0, frequencies + 2 * first_pair_);
    if (cells_ % 2 == 1) frequencies[2 * unpaired_] = modes[cells_ - 1];
    fourier_.to_values(arrays);
    HALOLAB_INDEPENDENT
    for (std::ptrdiff_t n = 0; n < cells_; ++n)
      frequencies[n] = values[2 * n] * shift[2 * n] + values[2 * n + 1] * shift[2 * n + 1];
    order_.put_back(frequencies, cells);
  }

 private:
  // With a factor on the cosines of the angles, and one on their sines.
  void turn(const double* from, double of_cosine, double of_sine, double* to) const {
    const double* const angle = turns_.data();
    const std::ptrdiff_t end = std::ssize(turns_);
    HALOLAB_INDEPENDENT
    for (std::ptrdiff_t n = 0; n < end; n += 2) {
      const double cosine = of_cosine * angle[n];
      const double sine = of_sine * angle[n + 1];
      to[n] = cosine * from[n] - sine * from[n + 1];
      to[n + 1] = cosine * from[n + 1] + sine * from[n];
    }
  }

  Order order_;
  std::ptrdiff_t cells_;
  std::ptrdiff_t first_pair_;
  std::ptrdiff_t unpaired_;
  Fourier fourier_;
  std::vector<double> shifts_;
  std::vector<double> turns_;
};

}  // namespace

double eigenvalue_of(double half_waves, int cells) {
  return std::pow(2 * std::sin(pi * half_waves / (2.0 * cells)), 2);
}

std::unique_ptr<LineTransform> LineTransform::make(int cells, BoundaryType lower,
                                                   BoundaryType upper) {
  const Ends ends{cells, lower, upper};
  if (cells % 2 == 0 && ends.are_alike()) return std::make_unique<EvenWithLikeEnds>(ends);
  return std::make_unique<AnyLine>(ends);
}

}  // namespace halolab::direct
