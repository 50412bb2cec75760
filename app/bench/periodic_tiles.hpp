#pragma once

#include <array>
#include <vector>

#include "halolab/exchange/any_array.hpp"
#include "halolab/exchange/options.hpp"
#include "halolab/field/field.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/timing.hpp"

namespace halolab::bench {

// What a tile sends: rows are contiguous in memory, and columns are strided.
enum class Direction { rows, columns, both };

constexpr auto names(Direction) { return std::array{"rows", "columns", "2d"}; }

// A tile a rank, periodic in the direction of the exchange so that all ranks do the same: in one
// line, or for both directions as near to a square as their number allows.
class PeriodicTiles {
 public:
  PeriodicTiles(const mpi::Communicator& comm, Direction direction, int edge, int halo);

  // Collective. The work refers to these tiles.
  mpi::Work through_exchanger(const ModeSpec& mode, Packing packing) const;

  const Decomposition& tiles() const { return tiles_; }
  AnyArray as_array() const;

  bool allows_bare_loop() const;
  // The same messages with nothing of halolab's between the loop and MPI.
  mpi::Work bare_loop() const;

  bool is_filled_by(const mpi::Work& exchange) const;

 private:
  Ghosts needed() const;
  std::vector<Box> ghost_boxes() const;

  const mpi::Communicator& comm_;
  Direction direction_;
  Decomposition tiles_;
  Field field_;
};

}  // namespace halolab::bench
