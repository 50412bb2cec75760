#include "halolab/exchange/copies.hpp"

#include <cstdint>
#include <cstring>
#include <span>

namespace halolab {
namespace {

constexpr std::ptrdiff_t line_bytes = 64;
// Below this many cache lines, waking the other threads costs more than they save.
constexpr std::int64_t lines_worth_threads = 4096;

// Each row of a column has a cache line and often a page to itself. The two sides of a tile share
// those, so they are copied in one visit. The copies are passed by value, or else every store of
// bytes could be taken to change them.
template <class CopyRow>
void copy_rows(Copy one, const Copy* twin, const CopyRow& copy_row) {
  if (twin == nullptr) {
    for (int row = 0; row < one.rows; ++row)
      copy_row(one.to.first + row * one.to.pitch, one.from.first + row * one.from.pitch);
    return;
  }
  const std::byte* const other_from = twin->from.first;
  std::byte* const other_to = twin->to.first;
  for (int row = 0; row < one.rows; ++row) {
    copy_row(one.to.first + row * one.to.pitch, one.from.first + row * one.from.pitch);
    copy_row(other_to + row * one.to.pitch, other_from + row * one.from.pitch);
  }
}

// A row as a move of its first bytes and one of its last, which may overlap.
template <std::ptrdiff_t head, std::ptrdiff_t tail>
void copy_by_two_moves(const Copy& copy, const Copy* twin) {
  copy_rows(copy, twin, [last = copy.row_bytes - tail](std::byte* to, const std::byte* from) {
    std::memcpy(to, from, head);
    std::memcpy(to + last, from + last, tail);
  });
}

// A call of memcpy takes longer than a short row does, but moves of a fixed size are inlined. A few
// sizes serve all cells and all halos.
template <std::ptrdiff_t word = 1>
void copy_by_words(const Copy& copy, const Copy* twin) {
  const std::ptrdiff_t bytes = copy.row_bytes;
  if constexpr (word > line_bytes) {
    copy_rows(copy, twin,
              [=](std::byte* to, const std::byte* from) { std::memcpy(to, from, bytes); });
  } else {
    if (bytes >= 2 * word) return copy_by_words<2 * word>(copy, twin);
    if (bytes > word + word / 2) return copy_by_two_moves<word, word>(copy, twin);
    if (bytes > word) return copy_by_two_moves<word, word / 2>(copy, twin);
    if (bytes == word) return copy_by_two_moves<word, 0>(copy, twin);
  }
}

bool are_twins(const Copy& one, const Copy& other) {
  return one.rows == other.rows && one.row_bytes == other.row_bytes &&
         one.from.pitch == other.from.pitch && one.to.pitch == other.to.pitch;
}

template <class PartOf>
void copy_on_host(std::span<const Copy> list, const PartOf& part_of) {
  for (std::size_t n = 0; n < list.size(); ++n) {
    const Copy& copy = part_of(list[n]);
    if (n + 1 < list.size() && are_twins(list[n], list[n + 1])) {
      const Copy& twin = part_of(list[++n]);
      copy_by_words(copy, &twin);
    } else {
      copy_by_words(copy, nullptr);
    }
  }
}

// Threads share a column by rows, as the loops over cells do, and a row by bytes.
Copy share_of(Copy copy, int threads, int thread) {
  const auto cut = [&](std::ptrdiff_t size, int n) { return size * n / threads; };
  if (copy.rows * line_bytes >= copy.row_bytes) {
    const std::ptrdiff_t first = cut(copy.rows, thread);
    copy.from.first += first * copy.from.pitch;
    copy.to.first += first * copy.to.pitch;
    copy.rows = static_cast<int>(cut(copy.rows, thread + 1) - first);
  } else {
    const std::ptrdiff_t first = cut(copy.row_bytes, thread);
    copy.from.first += first;
    copy.to.first += first;
    copy.row_bytes = cut(copy.row_bytes, thread + 1) - first;
  }
  return copy;
}

bool is_worth_threads(std::span<const Copy> list) {
  std::int64_t lines = 0;
  for (const Copy& copy : list) lines += copy.rows * (1 + copy.row_bytes / line_bytes);
  return lines >= lines_worth_threads;
}

}  // namespace

void Copies::run() {
  if (list_.empty()) return;
  if constexpr (!on_host) return run_on_device();
  using Threads = Kokkos::DefaultHostExecutionSpace;
  static const int threads = Threads().concurrency();
  if (threads == 1 || !is_worth_threads(list_))
    return copy_on_host(list_, [](const Copy& whole) -> const Copy& { return whole; });
  Kokkos::parallel_for(
      "halolab::exchange::copy", Kokkos::RangePolicy<Threads>(0, threads), [this](int thread) {
        copy_on_host(list_, [&](const Copy& whole) { return share_of(whole, threads, thread); });
      });
}

}  // namespace halolab
