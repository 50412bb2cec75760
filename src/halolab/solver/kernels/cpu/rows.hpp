#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "halolab/field/for_each_cell.hpp"
#include "halolab/solver/operator/operator.hpp"

// What the CPU wavefronts share: strips, scratch rows, and the vectorised loop along a row.
namespace halolab {

inline constexpr int doubles_a_line = 8;

constexpr int rounded_up_to_lines(int cells) {
  return (cells + doubles_a_line - 1) / doubles_a_line * doubles_a_line;
}

// Cuts a band into nearly equal strips, at most `widest` cells across, that start on cache lines.
template <class Work>
void for_each_strip(const Box& band, int widest, const Work& work) {
  const int strips = (band.x.size() - 1) / widest + 1;
  const int width = 2 * rounded_up_to_lines((band.x.size() - 1) / (2 * strips) + 1);
  for (int begin = band.x.begin; begin < band.x.end; begin += width) {
    work(Box{Range{begin, begin + width}.within(band.x), band.y});
  }
}

// Zeroed rows that start on cache lines, in memory that the calling thread keeps between passes. So
// a thread has one at a time. The pitch is an odd number of lines, which spreads rows over the
// cache.
class ScratchRows {
 public:
  ScratchRows(int rows, int length) : pitch_(rounded_up_to_lines(length) | doubles_a_line) {
    thread_local std::vector<double> memory;
    memory.assign(static_cast<std::size_t>(rows) * pitch_ + doubles_a_line, 0.0);
    void* start = memory.data();
    std::size_t space = memory.size() * sizeof(double);
    next_ = static_cast<double*>(std::align(doubles_a_line * sizeof(double), 1, start, space));
  }
  // Several rows make one longer one.
  double* take(std::ptrdiff_t rows = 1) { return std::exchange(next_, next_ + rows * pitch_); }

 private:
  int pitch_;
  double* next_;
};

// Five rows that hold the crosses of a row's cells at equal positions.
struct CrossRows {
  const double* centre;
  const double* west;
  const double* east;
  const double* south;
  const double* north;

  Cross operator[](int n) const { return {centre[n], west[n], east[n], south[n], north[n]}; }
};

inline Range regular_columns(const TabulatedStencils& a) { return a.regular.x; }
inline Range regular_columns(const VaryingStencils&) { return unbounded; }

// The stencils along a row, by position: the same all along, or from rows of couplings and sinks.
template <class AnyStencil>
struct EqualStencils {
  AnyStencil stencil;

  AnyStencil operator[](int) const { return stencil; }
};

struct StencilRows {
  const double* west;
  const double* east;
  const double* south;
  const double* north;
  const double* sink;

  Stencil operator[](int n) const { return {west[n], east[n], south[n], north[n], sink[n]}; }
};

// Of row j's regular columns.
inline EqualStencils<Stencil> regular_stencils(const TabulatedStencils& a, int j) {
  if (a.regular.y.contains(j)) return {a.typical};
  const double across_x = a.typical_coupling_x * a.height(j);
  return {{across_x, across_x, a.coupling_y(j) * a.typical_width,
           a.coupling_y(j + 1) * a.typical_width, a.c * a.typical_width * a.height(j)}};
}

struct SinklessStencils : TabulatedStencils {};

inline EqualStencils<SinklessStencil> regular_stencils(const SinklessStencils& a, int j) {
  return {{regular_stencils(static_cast<const TabulatedStencils&>(a), j).stencil}};
}

// As Operator::visit(), with a third kind.
template <class Use>
auto visit_rows_of(const Operator& op, const Use& use) {
  return op.visit_in_rows([&]<class Stencils>(const Stencils& a) {
    if constexpr (std::is_same_v<Stencils, TabulatedStencils>) {
      if (a.c == 0) return use(SinklessStencils{a});
    }
    return use(a);
  });
}

// The cells origin + stride * n of a row that lie in some columns.
template <int stride>
class RowCells {
 public:
  RowCells() = default;
  template <class Stencils>
  RowCells(int origin, const Range& columns, const Stencils& a, const Box& body)
      : origin_(origin), all_(positions(columns)) {
    regular_ = positions(columns.within(regular_columns(a)).within(body.x));
    if (regular_.empty()) regular_ = {all_.end, all_.end};
  }

  // `columns` must not begin before the origin's own stride.
  Range positions(const Range& columns) const {
    return {(columns.begin - origin_ + stride - 1) / stride,
            (columns.end - origin_ + stride - 1) / stride};
  }

  // Gives `rule(n, is_regular, u, b)`, the new value of a cell in row j. What it copies is not
  // const, because GCC leaves a const struct in memory, and then cannot vectorise.
  template <class Stencils, class Regular>
  auto relaxation_rule(const Stencils& a, Regular regular, Relaxation relaxation, int j) const {
    double omega = relaxation.at(origin_ + stride * regular_.begin, j);
    return [&a, regular, omega, relaxation, j, origin = origin_](int n, auto is_regular, Cross u,
                                                                 double b) {
      if constexpr (is_regular) {
        return relaxed(regular[n], relaxation_weight(regular[n], omega), u, b);
      } else {
        const int i = origin + stride * n;
        return relaxed(a(i, j), relaxation_weight(a(i, j), relaxation.at(i, j)), u, b);
      }
    };
  }

  // Calls `cell(n, is_regular)` for each of them.
  template <class Cell>
  [[gnu::always_inline]] void visit(Cell cell) const {
    const int end = regular_.end;
    int n = all_.begin;
    for (; n < regular_.begin; ++n) cell(n, std::false_type{});
    for (; n < end && n % 4 != 0; ++n) cell(n, std::true_type{});  // so that vectors are aligned
    HALOLAB_INDEPENDENT
    for (; n < end; ++n) cell(n, std::true_type{});
    for (; n < all_.end; ++n) cell(n, std::false_type{});
  }

 private:
  int origin_ = 0;
  Range all_;
  Range regular_;
};

}  // namespace halolab
