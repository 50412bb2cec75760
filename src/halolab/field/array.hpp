#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "halolab/field/allocation.hpp"
#include "halolab/field/field.hpp"
#include "halolab/field/spare_arrays.hpp"

// Flat arrays, for what is not a field.
namespace halolab {

namespace detail {

inline constexpr std::size_t huge_page = std::size_t{2} << 20;

// First touch is several times cheaper in huge pages, and strips of rows miss the TLB less. So an
// array that is worth one gets room to start and end on their borders, which it never touches.
std::size_t room_for_huge_pages(std::size_t bytes);
// Returns the offset at which the array should start.
std::size_t prefer_huge_pages(void* room, std::size_t bytes);

// The first extent of the view is `count`, and the others are `extents`.
template <class View, class... Extents>
View allocate_in_huge_pages(const std::string& label, std::size_t count, Extents... extents) {
  const std::size_t each = (sizeof(typename View::value_type) * ... * extents);
  const bool in_host = std::is_same_v<typename View::memory_space, Kokkos::HostSpace>;
  const std::size_t room = in_host ? room_for_huge_pages(count * each) : 0;
  if (room == 0) return allocate_view<View>(label, count, extents...);

  const auto all = allocate_view<View>(label, count + room / each + 2, extents...);
  const std::size_t first = (prefer_huge_pages(all.data(), count * each) + each - 1) / each;
  return View(all, std::pair{first, first + count}, (void(extents), Kokkos::ALL)...);
}

template <class View, class... Extents>
View make_unset_view(const std::string& label, std::size_t count, Extents... extents) {
  const auto allocate = [&](std::size_t rows) {
    return allocate_in_huge_pages<View>(label, rows, extents...);
  };
  return spare_or_new<View>(label, allocate, count, extents...);
}

}  // namespace detail

template <class T>
using HostArray = Kokkos::View<T*, Kokkos::HostSpace>;
template <class T>
using DeviceArray = Kokkos::View<T*, Memory>;

template <class T, class Space = Kokkos::HostSpace>
Kokkos::View<T*, Space> make_unset_array(const std::string& label, std::size_t size) {
  return detail::make_unset_view<Kokkos::View<T*, Space>>("halolab::array::" + label, size);
}

template <class T>
HostArray<T> make_array(const std::string& label, const std::vector<T>& values) {
  HostArray<T> array = make_unset_array<T>(label, values.size());
  std::copy(values.begin(), values.end(), array.data());
  return array;
}

template <class T>
HostArray<T> make_array(const std::string& label, std::size_t size, T value) {
  HostArray<T> array = make_unset_array<T>(label, size);
  std::fill_n(array.data(), size, value);
  return array;
}

// These copy only where the host and the device have memories of their own.
template <class T>
HostArray<T> to_host(const DeviceArray<T>& array) {
  if constexpr (on_host) {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, array);
  } else {
    const auto copy = make_unset_array<T>("mirror", array.size());
    Kokkos::deep_copy(copy, array);
    return copy;
  }
}

template <class T>
DeviceArray<T> to_device(const HostArray<T>& array) {
  if constexpr (on_host) {
    return Kokkos::create_mirror_view_and_copy(Memory{}, array);
  } else {
    const auto copy = detail::make_unset_view<DeviceArray<T>>(array.label(), array.size());
    Kokkos::deep_copy(copy, array);
    return copy;
  }
}

}  // namespace halolab
