#pragma once

#include "halolab/solver/model/equation.hpp"

// The parts of a tile that can be computed while its messages travel.
namespace halolab {

// What a pass over a tile needs.
struct Reach {
  int rings = 1;          // that it reads around the cells that it computes
  bool in_place = false;  // whether it saves a field's worth of writing, if it has the whole tile
};

// The cells of a pass that need no message, handed out in bands of rows.
class Interior {
 public:
  Interior(const Distribution& distribution, int rank, const Reach& reach);

  const Box& readable() const { return readable_; }
  bool has_bands() const { return !cells_.empty() && taken_.y.end < cells_.y.end; }
  Box take_band();
  const Box& taken() const { return taken_; }

  // The seconds to wait for the messages before the next band. Splitting a pass has a price, and a
  // shorter wait is not worth hiding.
  double patience() const { return taken_.empty() ? price_ : 0.0; }

 private:
  Box cells_;
  Box readable_;
  Box taken_;
  int band_rows_;
  double price_;
};

// The cells that an exchange does not read.
Box unsent_cells(const Distribution& distribution, int rank);

}  // namespace halolab
