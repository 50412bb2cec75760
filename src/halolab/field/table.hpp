#pragma once

#include <Kokkos_Core.hpp>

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
  explicit Table(const Range& range) : range_(range), values_("halolab::table", range.size()) {}
  template <class ValueAt>
  Table(const Range& range, const ValueAt& value_at) : Table(range) {
    assign(value_at);
  }

  template <class ValueAt>
  void assign(const ValueAt& value_at) {
    const auto mirror = Kokkos::create_mirror_view(values_);
    for (int n = 0; n < range_.size(); ++n) mirror(n) = value_at(range_.begin + n);
    Kokkos::deep_copy(values_, mirror);
  }

  double* data() const { return values_.data(); }
  Line line() const { return {values_.data(), range_.begin}; }

 private:
  Range range_;
  Kokkos::View<double*, Memory> values_;
};

}  // namespace halolab
