#include "bench/periodic_tiles.hpp"

#include <algorithm>
#include <memory>

#include "bench/cell_checks.hpp"
#include "halolab/exchange/buffer.hpp"
#include "halolab/exchange/field_exchanger.hpp"
#include "halolab/exchange/links.hpp"
#include "halolab/field/for_each_cell.hpp"

namespace halolab::bench {
namespace {

Decomposition arrange_periodic(Direction direction, int edge, int ranks) {
  const auto ring = [](int cells, int tiles) {
    return Partition::even(cells * tiles, tiles, true);
  };
  if (direction == Direction::both) {
    std::array<int, 2> tiles{};  // the larger first
    mpi::check(MPI_Dims_create(ranks, 2, tiles.data()));
    return {ring(edge, tiles[1]), ring(edge, tiles[0])};
  }
  // Tiles are square while that is cheap, and then get thinner.
  const int thickness = std::clamp((1 << 20) / edge, std::min(edge, 8), edge);
  const Partition along = Partition::even(edge, 1, false);
  const Partition across = ring(thickness, ranks);
  return direction == Direction::rows ? Decomposition{along, across} : Decomposition{across, along};
}

}  // namespace

PeriodicTiles::PeriodicTiles(const mpi::Communicator& comm, Direction direction, int edge, int halo)
    : comm_(comm), direction_(direction), tiles_(arrange_periodic(direction, edge, comm.size())) {
  const HostField host = make_host_field("bench", tiles_.tile(comm.rank()), halo);
  mark_tile(host, tiles_.box());
  field_ = to_device(host);
}

mpi::Work PeriodicTiles::through_exchanger(const ModeSpec& mode, Packing packing) const {
  const auto exchanger = std::make_shared<FieldExchanger>(comm_, tiles_, field_.halo(), needed(),
                                                          ExchangeOptions{mode, packing});
  return [this, exchanger] {
    exchanger->exchange(field_);
    finish_kernels();
  };
}

AnyArray PeriodicTiles::as_array() const {
  const Box haloed = field_.tile().grown(field_.halo());
  const int first = haloed.x.begin - field_.storage().x.begin;
  return AnyArray::of(
      Kokkos::subview(field_.view(), Kokkos::ALL, std::pair{first, first + haloed.x.size()}));
}

bool PeriodicTiles::allows_bare_loop() const {
  return direction_ == Direction::rows && field_.halo() == 1 && comm_.size() > 1 &&
         mpi_reaches_fields();
}

mpi::Work PeriodicTiles::bare_loop() const {
  const Links links({tiles_}, comm_.rank());
  const Box tile = field_.tile();
  const Cells cells = field_.cells();
  const Link down = *links.on(Side::bottom);
  const Link up = *links.on(Side::top);
  return [this, tile, cells, down, up] {
    const int count = tile.x.size();
    std::array<MPI_Request, 4> requests{};
    MPI_Irecv(&cells(0, tile.y.begin - 1), count, MPI_DOUBLE, down.peer, down.receive_tag(),
              comm_.get(), &requests[0]);
    MPI_Irecv(&cells(0, tile.y.end), count, MPI_DOUBLE, up.peer, up.receive_tag(), comm_.get(),
              &requests[1]);
    MPI_Isend(&cells(0, tile.y.begin), count, MPI_DOUBLE, down.peer, down.send_tag(), comm_.get(),
              &requests[2]);
    MPI_Isend(&cells(0, tile.y.end - 1), count, MPI_DOUBLE, up.peer, up.send_tag(), comm_.get(),
              &requests[3]);
    comm_.wait_all(requests);
  };
}

bool PeriodicTiles::is_filled_by(const mpi::Work& exchange) const {
  const std::vector<Box> boxes = ghost_boxes();
  for (const Box& box : boxes) fill(field_, box, 0.0);
  finish_kernels();
  exchange();
  const HostField host = to_host(field_);
  return std::all_of(boxes.begin(), boxes.end(),
                     [&](const Box& box) { return is_marked(host, box, tiles_.box()); });
}

// Several sweeps between two exchanges reach the corners.
Ghosts PeriodicTiles::needed() const {
  return direction_ == Direction::both && field_.halo() > 1 ? Ghosts::with_corners
                                                            : Ghosts::without_corners;
}

std::vector<Box> PeriodicTiles::ghost_boxes() const {
  const Box& tile = field_.tile();
  if (needed() == Ghosts::with_corners) {
    const auto all = frame(tile.grown(field_.halo()), tile);
    return {all.begin(), all.end()};
  }
  std::vector<Box> boxes;
  for (const Side side : {Side::left, Side::right, Side::bottom, Side::top}) {
    if (tiles_.neighbour(comm_.rank(), side)) boxes.push_back(ghosts(tile, side, field_.halo()));
  }
  return boxes;
}

}  // namespace halolab::bench
