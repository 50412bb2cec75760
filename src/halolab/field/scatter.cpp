#include "halolab/field/scatter.hpp"

#include <cstdint>
#include <limits>

#include "halolab/error.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

// Elements from the grid's first cell to the tile's, in an array of the cells of `whole`.
std::int64_t displacement(const Box& tile, const Box& whole) {
  return std::int64_t{tile.y.begin} * whole.x.size() + tile.x.begin;
}

// The same elements, with an extent of one element, so that displacements count cells.
mpi::Datatype resized_to_element(const mpi::Datatype& type, MPI_Datatype element) {
  MPI_Aint lower_bound = 0;
  MPI_Aint extent = 0;
  mpi::check(MPI_Type_get_extent(element, &lower_bound, &extent));
  mpi::Datatype resized;
  mpi::check(MPI_Type_create_resized(type.get(), 0, extent, resized.out()));
  mpi::check(MPI_Type_commit(resized.out()));
  return resized;
}

}  // namespace

bool fits_scatterv(const Decomposition& decomposition, const Box& whole) {
  const auto equal = [](const Partition& cut) {
    return cut.narrowest() * cut.tiles() == cut.cells();
  };
  const Box last = decomposition.tile(decomposition.rank_map.rank_at(decomposition.ranks() - 1));
  return equal(decomposition.x) && equal(decomposition.y) &&
         displacement(last, whole) <= std::numeric_limits<int>::max();
}

TileScatter::TileScatter(const mpi::Communicator& comm, const Decomposition& decomposition,
                         const ScatterArrays& arrays, MPI_Datatype element,
                         std::optional<ScatterMethod> method)
    : comm_(&comm) {
  if (const Box mine = decomposition.tile(comm.rank()).within(arrays.whole); !mine.empty())
    interior_ = mpi::subarray(arrays.local, mine, element);
  const bool fits = fits_scatterv(decomposition, arrays.whole);
  method_ = method.value_or(fits ? ScatterMethod::scatterv : ScatterMethod::alltoallw);
  if (method_ == ScatterMethod::alltoallw) {
    describe_each_tile(decomposition, arrays.whole, element);
  } else if (fits) {
    describe_equal_tiles(decomposition, arrays.whole, element);
  } else {
    throw Error(Fault::input, "MPI_Scatterv needs equal tiles that start within 2^31 cells");
  }
}

// One type has the shape of every tile, and a displacement moves it to each.
void TileScatter::describe_equal_tiles(const Decomposition& decomposition, const Box& whole,
                                       MPI_Datatype element) {
  const Box first = decomposition.tile(decomposition.rank_map.rank_at(0));
  tile_types_.push_back(resized_to_element(mpi::subarray(whole, first, element), element));
  if (!comm_->is_root()) return;
  whole_.counts.assign(comm_->size(), 1);
  for (int rank = 0; rank < comm_->size(); ++rank) {
    whole_.displacements.push_back(static_cast<int>(displacement(decomposition.tile(rank), whole)));
  }
}

// Each type knows where its tile is, so no offset has to fit in an int. Only rank 0 has the whole,
// which makes this all-to-all a scatter.
void TileScatter::describe_each_tile(const Decomposition& decomposition, const Box& whole,
                                     MPI_Datatype element) {
  const std::vector<int> zeros(comm_->size(), 0);
  whole_ = local_ = {zeros, zeros, std::vector(zeros.size(), element)};
  if (interior_.get() != MPI_DATATYPE_NULL) {
    local_.counts[0] = 1;
    local_.types[0] = interior_.get();
  }
  if (!comm_->is_root()) return;
  for (int rank = 0; rank < comm_->size(); ++rank) {
    const Box part = decomposition.tile(rank).within(whole);
    if (part.empty()) continue;
    tile_types_.push_back(mpi::subarray(whole, part, element));
    whole_.counts[rank] = 1;
    whole_.types[rank] = tile_types_.back().get();
  }
}

void TileScatter::scatter(const void* whole, void* local) const {
  if (method_ == ScatterMethod::alltoallw) return alltoallw(whole, whole_, local, local_);
  comm_->collective("MPI_Scatterv", MPI_Scatterv, MPI_Iscatterv, whole, whole_.counts.data(),
                    whole_.displacements.data(), tile_types_[0].get(), local, 1, interior_.get(), 0,
                    comm_->get());
}

void TileScatter::gather(const void* local, void* whole) const {
  if (method_ == ScatterMethod::alltoallw) return alltoallw(local, local_, whole, whole_);
  comm_->collective("MPI_Gatherv", MPI_Gatherv, MPI_Igatherv, local, 1, interior_.get(), whole,
                    whole_.counts.data(), whole_.displacements.data(), tile_types_[0].get(), 0,
                    comm_->get());
}

void TileScatter::alltoallw(const void* from, const Portions& sent, void* to,
                            const Portions& received) const {
  comm_->collective("MPI_Alltoallw", MPI_Alltoallw, MPI_Ialltoallw, from, sent.counts.data(),
                    sent.displacements.data(), sent.types.data(), to, received.counts.data(),
                    received.displacements.data(), received.types.data(), comm_->get());
}

Field scatter(const mpi::Communicator& comm, const Decomposition& decomposition,
              const HostField& whole, const std::string& label, int halo) {
  HostField local;
  mpi::agree(comm, [&] { local = make_host_field(label, decomposition.tile(comm.rank()), halo); });
  // All ranks must choose the same method, and only rank 0 knows how its field is stored.
  int whole_halo = whole.halo();
  comm.broadcast(&whole_halo, 1, MPI_INT);
  const ScatterArrays arrays{storage_box(decomposition.box(), whole_halo), local.storage()};
  TileScatter(comm, decomposition, arrays, MPI_DOUBLE).scatter(whole.data(), local.data());
  return to_device(local);
}

void gather(const mpi::Communicator& comm, const Decomposition& decomposition,
            const HostField& field, const Box& part, double* packed) {
  const ScatterArrays arrays{part, field.storage()};
  TileScatter(comm, decomposition, arrays, MPI_DOUBLE, ScatterMethod::alltoallw)
      .gather(field.data(), packed);
}

}  // namespace halolab
