#pragma once

#include <Kokkos_Core.hpp>

#include "halolab/field/bands.hpp"
#include "halolab/solver/operator/stencil.hpp"

// Cells stored with their colours apart, so that a half-sweep fills every lane of a vector. Loops
// name cell i = 2 pair + parity by those two numbers, of which only the first changes along a row.
namespace halolab {

// A cell, its place, and its neighbours' places.
struct Site {
  int i;
  int j;
  int own;
  int west;
  int east;
  int south;
  int north;
};

KOKKOS_FORCEINLINE_FUNCTION Cross cross_at(const double* u, const Site& at) {
  return {u[at.own], u[at.west], u[at.east], u[at.south], u[at.north]};
}

// The pairs whose cell of this parity is among the columns.
KOKKOS_FORCEINLINE_FUNCTION Range pairs_in(const Range& columns, int parity) {
  return {(columns.begin + 1 - parity) >> 1, (columns.end + 1 - parity) >> 1};
}

KOKKOS_FORCEINLINE_FUNCTION int parity_in_row(Colour colour, int j) {
  return (j + static_cast<int>(colour)) & 1;
}

inline constexpr std::array both_colours{Colour::red, Colour::black};

// The places of a tile's cells and of a ring of ghosts: all red ones and then all black, row by
// row.
class CellOrder {
 public:
  CellOrder(const Box& tile, const Halo& ring) : tile_(tile), side_((ring.x + 1) / 2) {
    const int line = tile.x.size() < 128 ? 1 : 8;  // long rows start on cache lines
    const auto in_lines = [line](int places) { return (places + line - 1) / line * line; };
    const int pairs = ((tile.x.end + 1) >> 1) - (tile.x.begin >> 1);
    lead_ = in_lines(side_);
    pitch_ = in_lines(pairs + 2 * side_);
    first_row_ = tile.y.begin - ring.y;
    half_ = pitch_ * tile.y.grown(ring.y).size();
  }

  KOKKOS_FORCEINLINE_FUNCTION const Box& tile() const { return tile_; }
  int places() const { return lead_ + 2 * half_; }
  // About the same, for a tile of any size.
  static double places_for(const Box& tile, int ring) {
    return 2.0 * CellOrder({tile.x, {}}, {ring, 0}).pitch_ * (tile.y.size() + 2.0 * ring);
  }

  KOKKOS_FORCEINLINE_FUNCTION int place(int pair, int parity, int j) const {
    return ((parity + j) & 1) * half_ + (j - first_row_) * pitch_ + (lead_ - (tile_.x.begin >> 1)) +
           pair;
  }
  KOKKOS_FORCEINLINE_FUNCTION int place_of(int i, int j) const { return place(i >> 1, i & 1, j); }

  KOKKOS_FORCEINLINE_FUNCTION Site site(int pair, int parity, int j) const {
    const int above = place(pair, parity, j + 1);
    const int west = above - pitch_ + parity - 1;
    return {2 * pair + parity,  j,    place(pair, parity, j), west, west + 1,
            above - 2 * pitch_, above};
  }
  KOKKOS_FORCEINLINE_FUNCTION Site site_of(int i, int j) const { return site(i >> 1, i & 1, j); }

  // From the first cell of this colour in a box to the last, with all that lies between its rows.
  Range places_in(const Box& box, Colour colour) const {
    const auto from = [&](int i, int j) {
      const int parity = parity_in_row(colour, j);
      return place((i + 1 - parity) >> 1, parity, j);
    };
    return {from(box.x.begin, box.y.begin), from(box.x.end, box.y.end - 1)};
  }

 private:
  Box tile_;
  int side_;  // the pairs of ghosts at either end of a row
  int lead_;
  int pitch_;
  int first_row_;
  int half_;
};

// The values of a vector in that order, and those of a field, as the same kind of function.
struct SplitValues {
  CellOrder order;
  double* data;

  KOKKOS_FORCEINLINE_FUNCTION double& operator()(int pair, int parity, int j) const {
    return data[order.place(pair, parity, j)];
  }
};

struct FieldValues {
  Cells cells;

  KOKKOS_FORCEINLINE_FUNCTION double& operator()(int pair, int parity, int j) const {
    return cells(2 * pair + parity, j);
  }
};

// Calls `body(pair, parity, j)` for the cells of one colour, in any order, on the calling thread.
template <class Body>
[[gnu::always_inline]] inline void visit_pairs(const Box& box, Colour colour, Body body) {
  for (int j = box.y.begin; j < box.y.end; ++j) {
    const int parity = parity_in_row(colour, j);
    const Range pairs = pairs_in(box.x, parity);
    HALOLAB_INDEPENDENT
    for (int pair = pairs.begin; pair < pairs.end; ++pair) body(pair, parity, j);
  }
}

// The same with `body(site)`.
template <class Body>
[[gnu::always_inline]] inline void visit_sites(CellOrder order, const Box& box, Colour colour,
                                               Body body) {
  visit_pairs(box, colour, [=](int pair, int parity, int j) { body(order.site(pair, parity, j)); });
}

// The loops below are kernels on a GPU, with a thread for each call. On a CPU they take the calling
// thread alone, since a chain or this function has given it a box of its own.
template <class Loops>
void share_or_launch(const Box& box, const Loops& loops) {
  on_host ? for_each_band("halolab::bands", box, loops) : loops(box);
}

template <class Body>
void for_each_site(const char* label, CellOrder order, const Box& box, Colour colour, Body body) {
  if constexpr (on_host) return visit_sites(order, box, colour, body);
  for_each_cell(
      label, box, colour, KOKKOS_LAMBDA(int i, int j) { body(order.site_of(i, j)); });
}

template <class Body>
void for_each_site(const char* label, const CellOrder& order, const Box& box, const Body& body) {
  for (const Colour colour : both_colours) for_each_site(label, order, box, colour, body);
}

// Calls `body(pair, parity, j)`. It takes both cells of a pair together, so that stores into a
// field fill their vectors too.
template <class Body>
void for_each_cell_in_pairs(const char* label, const Box& box, Body body) {
  if (!on_host) {
    return for_each_cell(
        label, box, KOKKOS_LAMBDA(int i, int j) { body(i >> 1, i & 1, j); });
  }
  if (box.empty()) return;
  const Range pairs{(box.x.begin + 1) >> 1, box.x.end >> 1};
  for (int j = box.y.begin; j < box.y.end; ++j) {
    if (box.x.begin & 1) body(pairs.begin - 1, 1, j);
    HALOLAB_INDEPENDENT
    for (int pair = pairs.begin; pair < pairs.end; ++pair) {
      body(pair, 0, j);
      body(pair, 1, j);
    }
    if (box.x.end & 1) body(pairs.end, 0, j);
  }
}

template <class From, class To>
void copy_cells(const Box& box, From from, To to) {
  for_each_cell_in_pairs(
      "halolab::field::copy", box,
      KOKKOS_LAMBDA(int pair, int parity, int j) { to(pair, parity, j) = from(pair, parity, j); });
}

// Calls `body(n)`, on a CPU in order.
template <class Body>
void for_each_index(const char* label, const Range& indices, Body body) {
  if (!on_host) {
    return for_each_cell(
        label, {indices, {0, 1}}, KOKKOS_LAMBDA(int n, int) { body(n); });
  }
  const int end = indices.end;
  for (int n = indices.begin; n < end; ++n) body(n);
}

}  // namespace halolab
