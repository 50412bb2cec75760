#include "halolab/solver/level/interior.hpp"

#include <algorithm>

#include "halolab/field/field.hpp"

namespace halolab {
namespace {

// Grows a box on each side by `cells(side)`.
template <class Growth>
Box grown_by_side(const Box& box, const Growth& cells) {
  return {{box.x.begin - cells(Side::left), box.x.end + cells(Side::right)},
          {box.y.begin - cells(Side::bottom), box.y.end + cells(Side::top)}};
}

}  // namespace

Interior::Interior(const Distribution& distribution, int rank, const Reach& reach) {
  const Decomposition& tiles = distribution.decomposition;
  const Box tile = tiles.tile(rank);
  // A tile that is its own neighbour copies at once. Along y, that may wait for a phase along x.
  const auto awaited = [&](Side side) {
    const std::optional<int> peer = tiles.neighbour(rank, side);
    return peer && (*peer != rank || (offset(side).y != 0 && tiles.x.tiles() > 1));
  };
  cells_ = grown_by_side(tile, [&](Side side) { return awaited(side) ? -reach.rings : 0; });
  readable_ = grown_by_side(tile, [&](Side side) { return awaited(side) ? 0 : distribution.halo; });
  taken_ = {cells_.x, {cells_.y.begin, cells_.y.begin}};

  // Each band repeats some rings of the next, in every thread. A GPU works while MPI waits, so it
  // takes all at once.
  constexpr int most_bands = 16;
  constexpr int rows_a_ring = 32;
  const int threads = Kokkos::DefaultHostExecutionSpace().concurrency();
  band_rows_ = on_host ? std::max(tile.y.size() / most_bands, rows_a_ring * reach.rings * threads)
                       : tile.y.size();

  constexpr double seconds_a_cell = 1e-9;  // only its order of magnitude matters
  const auto repeated = static_cast<double>((tile.cells() - cells_.cells()) * reach.rings);
  const double rewritten = reach.in_place ? static_cast<double>(tile.cells()) / 2 : 0.0;
  price_ = on_host ? seconds_a_cell * (repeated + rewritten) : 0.0;
}

Box Interior::take_band() {
  const Box band = cells_.within({cells_.x, {taken_.y.end, taken_.y.end + band_rows_}});
  taken_.y.end = band.y.end;
  return band;
}

Box unsent_cells(const Distribution& distribution, int rank) {
  const Decomposition& tiles = distribution.decomposition;
  return grown_by_side(tiles.tile(rank), [&](Side side) {
    return tiles.neighbour(rank, side) ? -distribution.halo : 0;
  });
}

}  // namespace halolab
