#include "halolab/exchange/copies.hpp"

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

namespace halolab {
namespace {

constexpr std::ptrdiff_t line_bytes = 64;
// Below this many cache lines, waking the other threads costs more than they save.
constexpr std::int64_t lines_worth_threads = 4096;
// Threads that split an array's edges fight over the cache lines at its corners. So with this many
// copies a thread, each takes whole ones.
constexpr int copies_worth_dealing = 32;

// Copies rows of `fixed_bytes`, or of any length if that is 0.
//
// Each row of a column has a cache line and often a page to itself. The two sides of a tile share
// those, so twins are copied in one visit. All is read into locals first, or else every store of
// bytes could be taken to change it.
template <std::size_t fixed_bytes>
void copy_rows(const Copy& one, const Copy* twin) {
  const auto [from, to, row_bytes, rows] = one;
  const std::size_t bytes = fixed_bytes > 0 ? fixed_bytes : row_bytes;
  if (twin == nullptr) {
    for (int row = 0; row < rows; ++row)
      std::memcpy(to.first + row * to.pitch, from.first + row * from.pitch, bytes);
    return;
  }
  const std::byte* const other_from = twin->from.first;
  std::byte* const other_to = twin->to.first;
  for (int row = 0; row < rows; ++row) {
    std::memcpy(to.first + row * to.pitch, from.first + row * from.pitch, bytes);
    std::memcpy(other_to + row * to.pitch, other_from + row * from.pitch, bytes);
  }
}

template <std::size_t... bytes>
constexpr auto loops_for(std::index_sequence<bytes...>) {
  return std::array{&copy_rows<bytes>...};
}

// A call of memcpy takes longer than a short row does, but one of a fixed size is a few moves. So
// each short length has a loop of its own, which serves all cells and halos that come to it.
void copy_patch(const Copy& copy, const Copy* twin) {
  static constexpr auto loops = loops_for(std::make_index_sequence<2 * line_bytes + 1>{});
  loops[copy.row_bytes < std::ssize(loops) ? copy.row_bytes : 0](copy, twin);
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
      copy_patch(copy, &twin);
    } else {
      copy_patch(copy, nullptr);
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

std::int64_t lines_in(const Copy& copy) { return copy.rows * (1 + copy.row_bytes / line_bytes); }

// The copies that start within these of all their cache lines.
std::span<const Copy> starting_in(std::span<const Copy> list, std::int64_t begin,
                                  std::int64_t end) {
  auto last = list.begin();
  std::int64_t line = 0;
  while (line < begin) line += lines_in(*last++);
  const auto first = last;
  while (line < end) line += lines_in(*last++);
  return {first, last};
}

void copy_wholes(std::span<const Copy> list) {
  copy_on_host(list, [](const Copy& whole) -> const Copy& { return whole; });
}

}  // namespace

void Copies::run() {
  if (list_.empty()) return;
  if (!on_host && !by_host_) return run_on_device();
  using Threads = Kokkos::DefaultHostExecutionSpace;
  static const int threads = Threads().concurrency();
  if (threads == 1) return copy_wholes(list_);
  std::int64_t lines = 0;
  for (const Copy& copy : list_) lines += lines_in(copy);
  if (lines < lines_worth_threads) return copy_wholes(list_);
  const bool deals = std::ssize(list_) >= std::int64_t{threads} * copies_worth_dealing;
  Kokkos::parallel_for(
      "halolab::exchange::copy", Kokkos::RangePolicy<Threads>(0, threads), [&](int thread) {
        if (deals)
          return copy_wholes(
              starting_in(list_, lines * thread / threads, lines * (thread + 1) / threads));
        copy_on_host(list_, [&](const Copy& whole) { return share_of(whole, threads, thread); });
      });
}

}  // namespace halolab
