#pragma once

#include <array>
#include <cstdint>

namespace halolab {

// The cells begin, begin + 1, ..., end - 1 of one direction, by global index.
struct Range {
  int begin = 0;
  int end = 0;

  constexpr int size() const { return end > begin ? end - begin : 0; }
  constexpr bool empty() const { return end <= begin; }
  constexpr bool contains(int index) const { return begin <= index && index < end; }
  constexpr Range grown(int cells) const { return {begin - cells, end + cells}; }
  constexpr Range within(const Range& other) const {
    return {begin > other.begin ? begin : other.begin, end < other.end ? end : other.end};
  }
  bool operator==(const Range&) const = default;
};

// The depth of the ghost cells around a tile: x columns at its left and right, and y rows below and
// above it.
struct Halo {
  constexpr Halo(int both = 1) : x(both), y(both) {}  // NOLINT(google-explicit-constructor)
  constexpr Halo(int columns, int rows) : x(columns), y(rows) {}
  bool operator==(const Halo&) const = default;

  int x;
  int y;
};

// A rectangle of cells. Ghost cells continue the global indices, so they can be negative.
struct Box {
  Range x;
  Range y;

  constexpr std::int64_t cells() const { return std::int64_t{x.size()} * y.size(); }
  constexpr bool empty() const { return x.empty() || y.empty(); }
  constexpr bool contains(int i, int j) const { return x.contains(i) && y.contains(j); }
  constexpr Box grown(const Halo& by) const { return {x.grown(by.x), y.grown(by.y)}; }
  constexpr Box within(const Box& other) const { return {x.within(other.x), y.within(other.y)}; }
  bool operator==(const Box&) const = default;
};

// The four boxes, some perhaps empty, that cover `outer` except for `inner`, which lies inside it.
constexpr std::array<Box, 4> frame(const Box& outer, const Box& inner) {
  if (inner.empty()) return {outer, Box{}, Box{}, Box{}};
  return {{{outer.x, {outer.y.begin, inner.y.begin}},
           {outer.x, {inner.y.end, outer.y.end}},
           {{outer.x.begin, inner.x.begin}, inner.y},
           {{inner.x.end, outer.x.end}, inner.y}}};
}

// The n-th of `parts` nearly equal pieces; the first ones take the remainder.
constexpr Range share(const Range& whole, int parts, int n) {
  const int base = whole.size() / parts;
  const int extra = whole.size() % parts;
  const int begin = whole.begin + n * base + (n < extra ? n : extra);
  return {begin, begin + base + (n < extra ? 1 : 0)};
}

// The index in [0, count) that a ghost index stands for in a periodic direction.
constexpr int wrapped(int index, int count) { return (index % count + count) % count; }

}  // namespace halolab
