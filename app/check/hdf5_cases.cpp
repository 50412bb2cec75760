#include "check/check.hpp"
#include "halolab/io/hdf5_data.hpp"
#include "halolab/io/hdf5_file.hpp"

namespace halolab::check {
namespace {

// It is read back on other tiles, so that an error in writing cannot be undone by its mirror image.
Finding round_trip(const mpi::Communicator& comm, const std::filesystem::path& path,
                   const Decomposition& writers, const Decomposition& readers, int halo) {
  const mpi::InCall in_call("HDF5's collective calls");
  const Box grid = writers.box();
  const hdf5::Properties collective(H5Pcreate(H5P_DATASET_XFER));
  hdf5::check(H5Pset_dxpl_mpio(collective.get(), H5FD_MPIO_COLLECTIVE));
  const auto transfer = [&](auto call, const hdf5::Dataset& dataset, const Box& tile, void* cells) {
    hdf5::check(call(dataset.get(), H5T_NATIVE_DOUBLE, hdf5::select(tile.grown(halo), tile).get(),
                     hdf5::select(grid, tile).get(), collective.get(), cells));
  };

  const Box written = writers.tile(comm.rank());
  hdf5::File file = hdf5::create_together(path, comm.get());
  transfer(H5Dwrite, hdf5::create_dataset(file.get(), "u", H5T_NATIVE_DOUBLE, hdf5::shape_of(grid)),
           written, NumberedArray<double>(grid, written.grown(halo), written).data());
  file.close();

  const Box read = readers.tile(comm.rank());
  NumberedArray<double> received(grid, read.grown(halo), {});
  file = hdf5::open_to_write_together(path, comm.get());
  transfer(H5Dread, hdf5::open_dataset(file.get(), "u"), read, received.data());
  return received.compare_with({grid, read.grown(halo), read});
}

}  // namespace

Suite hdf5_suite(const mpi::Communicator& comm, const std::filesystem::path& file) {
  constexpr int halo = 2;
  Suite suite{"parallel HDF5 round trip", mpi::Waiting::block, {}};
  for (const Decomposition& writers : arrangements(comm.size(), 40, 24, 1)) {
    const auto& [x, y, rank_map] = writers;
    const bool can_transpose = x.cells() >= y.tiles() && y.cells() >= x.tiles();
    const Decomposition readers = can_transpose
                                      ? Decomposition{Partition::even(x.cells(), y.tiles(), false),
                                                      Partition::even(y.cells(), x.tiles(), false)}
                                      : writers;
    suite.cases.push_back({fmt::format("{}, read on {}x{}; collective H5Dwrite and H5Dread in {}",
                                       describe(writers, halo), readers.x.tiles(),
                                       readers.y.tiles(), file.parent_path().string()),
                           [=, &comm] { return round_trip(comm, file, writers, readers, halo); }});
  }
  // On shared cores, each of MPI-IO's many collectives costs every rank a time slice.
  if (comm.oversubscribed()) suite.cases.resize(1);
  return suite;
}

}  // namespace halolab::check
