#include <algorithm>
#include <cstdint>
#include <span>

#include "halolab/exchange/copies.hpp"

namespace halolab {
namespace detail {

// What cells of an unknown type are copied as.
template <int size>
struct alignas(size) Word {
  unsigned char bytes[size];
};

// A thread a word. Each copy gets as many threads as the largest needs.
template <class Word, class List>
struct CopyWord {
  List list;
  std::int64_t threads_a_copy;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t thread) const {
    const Copy& copy = list[thread / threads_a_copy];
    const std::int64_t byte = thread % threads_a_copy * std::int64_t{sizeof(Word)};
    if (byte >= copy.row_bytes * copy.rows) return;
    const std::int64_t row = byte / copy.row_bytes;
    const std::int64_t column = byte % copy.row_bytes;
    *reinterpret_cast<Word*>(copy.to.first + row * copy.to.pitch + column) =
        *reinterpret_cast<const Word*>(copy.from.first + row * copy.from.pitch + column);
  }
};

}  // namespace detail
namespace {

template <int word, class List>
void launch_by_words(const List& list, std::int64_t copies, std::int64_t most_bytes) {
  using Policy = Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::int64_t>, LightWeight>;
  Kokkos::parallel_for("halolab::exchange::copy", Policy(0, copies * (most_bytes / word)),
                       detail::CopyWord<detail::Word<word>, List>{list, most_bytes / word});
}

// `list` is `copies` where the device can read them. The words are the widest that suit all.
template <class List>
void launch_copies(const List& list, std::span<const Copy> copies) {
  std::uintptr_t addresses = 0;
  std::int64_t most_bytes = 0;
  for (const auto& [from, to, row_bytes, rows] : copies) {
    addresses |= reinterpret_cast<std::uintptr_t>(from.first) |
                 reinterpret_cast<std::uintptr_t>(to.first) | from.pitch | to.pitch | row_bytes;
    most_bytes = std::max<std::int64_t>(most_bytes, row_bytes * rows);
  }
  if (addresses % 8 == 0) return launch_by_words<8>(list, std::ssize(copies), most_bytes);
  if (addresses % 4 == 0) return launch_by_words<4>(list, std::ssize(copies), most_bytes);
  launch_by_words<1>(list, std::ssize(copies), most_bytes);
}

}  // namespace

void Copies::run_on_device() {
  constexpr std::size_t most_as_arguments = 16;
  if (list_.size() <= most_as_arguments) {
    Kokkos::Array<Copy, most_as_arguments> arguments;
    std::copy(list_.begin(), list_.end(), arguments.data());
    return launch_copies(arguments, list_);
  }
  if (list_ != uploaded_) {
    uploaded_ = list_;
    if (on_device_.size() != list_.size())
      on_device_ = make_unset_array<Copy, Memory>("copies", list_.size());
    // This waits for any kernel that still reads the old list.
    Kokkos::deep_copy(on_device_, HostArray<Copy>(uploaded_.data(), uploaded_.size()));
  }
  launch_copies<const Copy*>(on_device_.data(), list_);
}

}  // namespace halolab
