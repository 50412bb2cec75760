#pragma once

#include <array>
#include <optional>
#include <vector>

#include "halolab/mesh/decomposition.hpp"
#include "halolab/mesh/grid.hpp"
#include "halolab/mpi/communicator.hpp"

// Which rank has which tile, in a program that has cut up the grid itself.
namespace halolab::mpi {

// The cells before a rank's tile, along x and along y.
using TileOffset = std::array<int, 2>;

// Collective. Where the ranks give offsets, it returns their map, and fills in the widths of
// the tiles. It throws a SharedError if the offsets make no tiling, or contradict given widths.
std::optional<RankMap> follow_tile_offsets(const Communicator& comm, const Grid& grid,
                                           const std::optional<TileOffset>& offset,
                                           std::vector<int>& x_widths, std::vector<int>& y_widths);

// Row by row, unless the communicator is Cartesian and its first coordinate runs along x. It throws
// where that cannot be told.
RankMap rank_map_by_topology(const Communicator& comm, const Decomposition& tiles);

}  // namespace halolab::mpi
