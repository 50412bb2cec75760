#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "halolab/mesh/nodes.hpp"
#include "halolab/mesh/tiling.hpp"
#include "halolab/mpi/callers_tiles.hpp"
#include "halolab/solver/methods/method_spec.hpp"
#include "halolab/solver/model/boundary.hpp"

// The tiles and the halo of a problem.
namespace halolab {

enum class TilePlacement { rows, nodes };

constexpr auto names(TilePlacement) { return std::array{"rows", "nodes"}; }

// Tile columns and rows. Zero leaves a count to the job: "rows" is {1, 0} and "auto" is {0, 0}.
struct TileCounts {
  int px = 0;
  int py = 0;

  bool operator==(const TileCounts&) const = default;
};

// What it leaves open is chosen for the least halo traffic.
struct TileRequest {
  TileCounts tiles{};
  std::vector<int> x_cells{};  // explicit widths, or none
  std::vector<int> y_cells{};
  TilePlacement placement = TilePlacement::rows;
  std::string origin{};                    // is blamed when these tiles do not fit the job
  std::string grid_origin = "grid.cells";  // is blamed when no tiles would

  bool leaves_tiles_open() const {
    return tiles == TileCounts{} && x_cells.empty() && y_cells.empty();
  }
};

// Needs no MPI. Throws, naming the tiles that would fit, if those asked for do not.
Decomposition decompose(const Grid& grid, const Boundaries& sides, const TileRequest& asked,
                        int ranks, const Nodes& nodes);

// Where the tiles are left open and the method works on whole lines, it asks for slabs, between
// which no cell has to move, unless there are too few lines for so many ranks.
TileRequest suited_to(const MethodSpec& method, const Grid& grid, int ranks, TileRequest asked);

// Into these widths, or without any, into nearly equal tiles.
Partition cut_into_tiles(const Axis& axis, const std::vector<int>& widths, int tiles,
                         bool periodic);

// Names the tilings that are `possible` on these ranks. If none is, it names the nearest counts of
// ranks that have one, where the grid can be cut into the `most` columns and rows.
[[noreturn]] void refuse_tiles(const Grid& grid, const TileRequest& asked, int ranks,
                               const std::vector<Tiling>& possible, const TileCounts& most,
                               std::string_view reason = "");

// Collective. Where a program has cut up the grid itself, the tiles go to the ranks by their
// offsets, or else by the communicator's topology.
Decomposition decompose_for_caller(const mpi::Communicator& comm, const Grid& grid,
                                   const Boundaries& sides, TileRequest asked,
                                   const std::optional<mpi::TileOffset>& offset);

// The width asked for, or else the method's own for such tiles, or 1 in an unsafe mode. It is
// clamped to the narrowest tile.
int choose_halo(const Decomposition& tiles, const MethodSpec& method, const ModeSpec& mode,
                std::optional<int> asked = {});

}  // namespace halolab
