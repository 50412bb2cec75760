#pragma once

#include <cmath>
#include <cstddef>
#include <functional>

#include "halolab/halolab.hpp"

// The library's arrays, made and compared on the host.
namespace halolab::testing {

using ValueAt = std::function<double(int i, int j)>;

inline Array array_of(const Domain& domain, int halo, const ValueAt& value) {
  Array array = domain.make_array(halo);
  const auto host = Kokkos::create_mirror_view(array);
  const Box cells = domain.tile().grown(halo);
  for (int j = 0; j < cells.y.size(); ++j) {
    for (int i = 0; i < cells.x.size(); ++i) {
      host(j, i) = value(cells.x.begin + i, cells.y.begin + j);
    }
  }
  Kokkos::deep_copy(array, host);
  return array;
}

inline int cells_that_differ(const Array& a, const Array& b, double tolerance) {
  const auto first = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, a);
  const auto second = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, b);
  int count = 0;
  for (std::size_t n = 0; n < a.size(); ++n) {
    count += std::abs(first.data()[n] - second.data()[n]) <= tolerance ? 0 : 1;
  }
  return count;
}

}  // namespace halolab::testing
