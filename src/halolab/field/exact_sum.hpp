#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <mutex>
#include <vector>

#include "halolab/field/largest.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// A sum in fixed point, with 32 bits after the point. Each term is rounded on its own and integers
// add exactly, so the order of the terms cannot matter. Terms must be below 2^31 in magnitude.
struct FixedPointSum {
  std::uint64_t carried = 0;  // in units of 2^32; all three are two's complement
  std::uint64_t whole = 0;
  std::uint64_t fraction = 0;  // in units of 2^-32

  KOKKOS_FORCEINLINE_FUNCTION void add(double term) {
    // Adding this leaves the nearest integer in the low bits of a double.
    constexpr double shifter = 0x1.8p52;
    const double rounded = term + shifter;
    const double rest = (term - (rounded - shifter)) * 0x1p32 + shifter;
    whole += static_cast<std::uint64_t>(bits_of(rounded)) - bits_of(shifter);
    fraction += static_cast<std::uint64_t>(bits_of(rest)) - bits_of(shifter);
  }
  // Carrying keeps the lower digits from overflowing, and leaves each sum only one form.
  KOKKOS_FORCEINLINE_FUNCTION void join(const FixedPointSum& other) {
    fraction += other.fraction;
    whole += other.whole + take_carry(fraction);
    carried += other.carried + take_carry(whole);
  }
  double value() const {
    const auto digit = [](std::uint64_t n) { return static_cast<double>(std::int64_t(n)); };
    return digit(carried) * 0x1p32 + digit(whole) + digit(fraction) * 0x1p-32;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t take_carry(std::uint64_t& digit) {
    const std::uint64_t carry = static_cast<std::int64_t>(digit + 0x8000'0000U) >> 32;
    digit -= carry << 32;
    return carry;
  }
};

// Sums that are taken together, and the largest magnitude among all of their terms.
template <int count>
struct Sums {
  std::array<double, count> values{};
  double largest_term = 0.0;
  Largest own_largest{};  // of this rank's terms
};

struct Sum {
  double value = 0.0;
  double largest_term = 0.0;
};

namespace detail {

template <int count>
struct SumsAndLargest {
  FixedPointSum sums[count];
  Largest term;

  KOKKOS_FORCEINLINE_FUNCTION static SumsAndLargest of_row(int j) {
    return {{}, Largest::of_row(j)};
  }
  KOKKOS_FORCEINLINE_FUNCTION void join(const SumsAndLargest& other) {
    for (int n = 0; n < count; ++n) sums[n].join(other.sums[n]);
    term.join(other.term);
  }
};

// The power of two that brings `magnitude` to just under 2^bits.
inline int shift_to(int bits, double magnitude) {
  return magnitude > 0 && std::isfinite(magnitude)
             ? std::min(bits - 1 - std::ilogb(magnitude), 1023)
             : 0;
}

template <class Loops>
void as_computing(const mpi::Communicator& comm, const Loops& loops) {
  const Timeline::Scope scope(comm.timeline(), Activity::compute);
  loops();
}

}  // namespace detail

// What to expect of terms whose largest is known, to have all 62 bits from one pass.
inline double for_all_digits(double largest) { return largest / 128; }

// Reproducible summation: the sums of the `count` values of `terms(i, j)` over all ranks' cells,
// with the same bits on any decomposition. If the largest term is near `expected`, one pass and one
// reduction give 40 bits or more of it. Otherwise, and without an expectation, a second gives 62.
template <int count>
class Summation {
 public:
  Summation(const char* label, double expected)
      : label_(label), expects_(expected > 0), shift_(detail::shift_to(24, expected)) {}

  // Any thread may add a part of this rank's cells.
  template <class Terms>
  void add(const Box& part, const Terms& terms) {
    const double scale = std::ldexp(1.0, shift_);
    const auto totals = reduce_cells<Totals>(
        label_, part, KOKKOS_LAMBDA(int i, int j, Totals& running) {
          const Kokkos::Array<double, count> values = terms(i, j);
          for (int n = 0; n < count; ++n) {
            running.sums[n].add(values[n] * scale);
            running.term.add(values[n]);
          }
        });
    const std::lock_guard lock(mutex_);
    mine_.join(totals);
  }

  // Collective, once all cells have been added. It may have to ask `add_all()` for them again.
  template <class AddAll>
  Sums<count> finish(const mpi::Communicator& comm, const AddAll& add_all) {
    Sums<count> first = reduced(comm);
    if (first.largest_term == 0 || std::isinf(first.largest_term)) {
      first.values.fill(first.largest_term);
      return first;
    }
    const double reached = std::ldexp(first.largest_term, shift_);
    if (expects_ && reached >= 0x1p8 && reached < 0x1p31) return first;
    shift_ = detail::shift_to(31, first.largest_term);
    mine_ = {};
    detail::as_computing(comm, add_all);
    return reduced(comm);
  }

 private:
  using Totals = detail::SumsAndLargest<count>;

  Sums<count> reduced(const mpi::Communicator& comm) const {
    std::array<mpi::SumAndMax, 3 * count> digits;
    for (int n = 0; n < count; ++n) {
      digits[3 * n].sum = mine_.sums[n].carried;
      digits[3 * n + 1].sum = mine_.sums[n].whole;
      digits[3 * n + 2].sum = mine_.sums[n].fraction;
    }
    digits[0].max = mine_.term.order();
    comm.allreduce(digits);

    Sums<count> all{.largest_term = Largest{digits[0].max}.value(), .own_largest = mine_.term};
    for (int n = 0; n < count; ++n) {
      FixedPointSum sum;
      sum.join(FixedPointSum{digits[3 * n].sum, digits[3 * n + 1].sum, digits[3 * n + 2].sum});
      all.values[n] = sum.value() / std::ldexp(1.0, shift_);
    }
    return all;
  }

  const char* label_;
  bool expects_;
  int shift_;
  Totals mine_;
  std::mutex mutex_;
};

template <int count, class Terms>
Sums<count> exact_sums(const char* label, const mpi::Communicator& comm, const Box& box,
                       const Terms& terms, double expected = 0.0) {
  Summation<count> summation(label, expected);
  const auto add_all = [&] { summation.add(box, terms); };
  detail::as_computing(comm, add_all);
  return summation.finish(comm, add_all);
}

template <class Term>
Sum exact_sum(const char* label, const mpi::Communicator& comm, const Box& box, const Term& term,
              double expected = 0.0) {
  const auto alone = KOKKOS_LAMBDA(int i, int j) { return Kokkos::Array<double, 1>{term(i, j)}; };
  const Sums<1> sums = exact_sums<1>(label, comm, box, alone, expected);
  return {sums.values[0], sums.largest_term};
}

struct GroupedTerm {
  int group;
  double term;
};

// Collective. Many reproducible sums, as exact_sum() would give them, in two reductions.
std::vector<double> grouped_sums(const mpi::Communicator& comm, int groups,
                                 const std::vector<GroupedTerm>& terms);

}  // namespace halolab
