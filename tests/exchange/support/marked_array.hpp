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
  void reset();

  ::testing::AssertionResult is_exchanged() const;

 private:
  int pitch() const { return padding_ + cells_.x.size() * cell_bytes_; }
  std::uint8_t expected(int n, bool exchanged) const;

  Decomposition tiles_;
  Box tile_;
  Box cells_;
  int cell_bytes_;
  int padding_;
  int mark_;
  DeviceArray<std::uint8_t> bytes_;
};

}  // namespace halolab::testing
