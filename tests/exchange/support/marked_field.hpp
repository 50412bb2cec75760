#pragma once

#include <gtest/gtest.h>

#include "halolab/exchange/field_exchanger.hpp"
#include "support/world.hpp"

namespace halolab::testing {

// A field whose cells tell their global index, with NaN all around the tile.
class MarkedField {
 public:
  MarkedField(const Decomposition& tiles, int halo, double mark = 0.0);

  const Field& field() const { return field_; }

  // Every ghost must hold the value of the cell that it stands for, and all else must be untouched.
  ::testing::AssertionResult is_exchanged(Ghosts filled) const;

 private:
  double value(int i, int j) const;
  bool is_filled(int i, int j, Ghosts filled) const;
  bool has_a_rank(int i, int j) const;

  Decomposition tiles_;
  double mark_;
  Field field_;
};

}  // namespace halolab::testing
