#pragma once

#include <Kokkos_Core.hpp>

#include "halolab/field/allocation.hpp"
#include "halolab/field/field.hpp"

namespace halolab {

// A table's values by global index: what a kernel captures. It owns nothing.
struct Line {
  const double* data = nullptr;
  int first = 0;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int index) const { return data[index - first]; }
};

// Values along one direction, in the fields' memory.
class Table {
 public:
  Table() = default;
  template <class ValueAt>
  Table(const Range& range, const ValueAt& value_at)
      : first_(range.begin),
        values_(allocate_view<decltype(values_)>("halolab::table", range.size())) {
    const auto mirror = Kokkos::create_mirror_view(values_);
    for (int n = 0; n < range.size(); ++n) mirror(n) = value_at(first_ + n);
    Kokkos::deep_copy(values_, mirror);
  }

  Line line() const { return {values_.data(), first_}; }

 private:
  int first_ = 0;
  Kokkos::View<double*, Memory> values_;
};

}  // namespace halolab
