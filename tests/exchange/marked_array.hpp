#pragma once

#include <gtest/gtest.h>

#include <cstdint>

#include "halolab/exchange/any_array.hpp"
#include "halolab/exchange/pattern.hpp"
#include "halolab/field/array.hpp"
#include "support/world.hpp"

namespace halolab::testing {

// Cells of any size, in rows with `padding` bytes before each. Every byte of the tile follows from
// its global index and the mark, and all others are the rank's own, so that none can be sent
// unnoticed.
class MarkedArray {
 public:
  MarkedArray(const Decomposition& tiles, const ArrayShape& shape, int padding, int mark)
      : tiles_(tiles),
        tile_(tiles.tile(world().rank())),
        cells_(tile_.grown(shape.halo)),
        cell_bytes_(static_cast<int>(shape.cell_bytes)),
        padding_(padding),
        mark_(mark),
        bytes_("marked", pitch() * cells_.y.size() + padding) {
    reset();
  }

  AnyArray array() const {
    const auto size = [](int number) { return static_cast<std::size_t>(number); };
    return {bytes_.data() + padding_, size(cell_bytes_), size(cells_.y.size()),
            size(cells_.x.size()), size(pitch())};
  }

  // To new values in the tile, and none around it.
  void reset() {
    ++mark_;
    const auto host = Kokkos::create_mirror(bytes_);
    for (int n = 0; n < host.extent_int(0); ++n) host(n) = expected(n, /*exchanged=*/false);
    Kokkos::deep_copy(bytes_, host);
  }

  ::testing::AssertionResult is_exchanged() const {
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, bytes_);
    for (int n = 0; n < host.extent_int(0); ++n) {
      if (host(n) == expected(n, /*exchanged=*/true)) continue;
      return ::testing::AssertionFailure()
             << "rank " << world().rank() << ", row " << n / pitch() << ", byte " << n % pitch();
    }
    return ::testing::AssertionSuccess();
  }

 private:
  int pitch() const { return padding_ + cells_.x.size() * cell_bytes_; }

  std::uint8_t expected(int n, bool exchanged) const {
    const int in_row = n % pitch() - padding_;
    const int i = cells_.x.begin + in_row / cell_bytes_;
    const int j = cells_.y.begin + n / pitch();
    const auto exists = [](const Partition& axis, int index) {
      return axis.periodic() || (index >= 0 && index < axis.cells());
    };
    const bool is_known =
        exchanged ? exists(tiles_.x, i) && exists(tiles_.y, j) : tile_.contains(i, j);
    if (in_row < 0 || !is_known) return 240 + world().rank();
    const unsigned mixed = wrapped(i, tiles_.x.cells()) * 7919U +
                           wrapped(j, tiles_.y.cells()) * 104729U + in_row % cell_bytes_ * 31U +
                           mark_ * 101U;
    return (mixed * 2654435761U >> 8U) % 240;
  }

  Decomposition tiles_;
  Box tile_;
  Box cells_;
  int cell_bytes_;
  int padding_;
  int mark_;
  DeviceArray<std::uint8_t> bytes_;
};

}  // namespace halolab::testing
