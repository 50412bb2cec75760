#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "halolab/exchange/field_exchanger.hpp"
#include "support/world.hpp"

namespace halolab::testing {

// A field whose cells tell their global index, with NaN all around the tile.
class MarkedField {
 public:
  MarkedField(const Decomposition& tiles, int halo, double mark = 0.0)
      : tiles_(tiles), mark_(mark) {
    const HostField host = make_host_field("marked", tiles.tile(world().rank()), halo);
    visit(host, [&](int i, int j, double& cell) {
      cell = host.tile().contains(i, j) ? value(i, j) : std::numeric_limits<double>::quiet_NaN();
    });
    field_ = to_device(host);
  }

  const Field& field() const { return field_; }

  // Every ghost must hold the value of the cell that it stands for, and all else must be untouched.
  ::testing::AssertionResult is_exchanged(Ghosts filled) const {
    auto result = ::testing::AssertionSuccess();
    visit(to_host(field_), [&](int i, int j, double cell) {
      const bool right = is_filled(i, j, filled) ? cell == value(i, j) : std::isnan(cell);
      if (right || !result) return;
      result = ::testing::AssertionFailure()
               << "rank " << world().rank() << " has " << cell << " at " << i << ", " << j;
    });
    return result;
  }

 private:
  template <class Body>
  static void visit(const HostField& host, const Body& body) {
    const Box& box = host.storage();
    const Cells cells = host.cells();
    for (int j = box.y.begin; j < box.y.end; ++j) {
      for (int i = box.x.begin; i < box.x.end; ++i) body(i, j, cells(i, j));
    }
  }

  double value(int i, int j) const {
    const int nx = tiles_.x.cells();
    return mark_ + 1.0 * wrapped(j, tiles_.y.cells()) * nx + wrapped(i, nx);
  }

  bool is_filled(int i, int j, Ghosts filled) const {
    const Box& tile = field_.tile();
    const bool in_corner = !tile.x.contains(i) && !tile.y.contains(j);
    return tile.grown(field_.halo()).contains(i, j) &&
           (!in_corner || filled == Ghosts::with_corners) &&
           (tiles_.x.periodic() || tiles_.box().x.contains(i)) &&
           (tiles_.y.periodic() || tiles_.box().y.contains(j)) && has_a_rank(i, j);
  }

  bool has_a_rank(int i, int j) const {
    if (tiles_.dropped_tiles() == 0) return true;
    for (int rank = 0; rank < tiles_.ranks(); ++rank) {
      if (tiles_.tile(rank).contains(wrapped(i, tiles_.x.cells()), wrapped(j, tiles_.y.cells())))
        return true;
    }
    return false;
  }

  Decomposition tiles_;
  double mark_;
  Field field_;
};

}  // namespace halolab::testing
