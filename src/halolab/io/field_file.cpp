#include "halolab/io/field_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "halolab/field/for_each_cell.hpp"
#include "halolab/field/scatter.hpp"
#include "halolab/io/atomic_file.hpp"
#include "halolab/io/hdf5_data.hpp"
#include "halolab/io/hdf5_file.hpp"
#include "halolab/mpi/abandon.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab::io {
namespace {

using Datasets = std::vector<TiledDataset>;

// Far below the 2 GiB at which transfers fail in some versions of MPI-IO, and small enough for the
// disk to work on one piece while the next is copied.
constexpr int cells_per_piece = 1 << 20;
// This bounds what the final sync has left to do, however large the file.
constexpr int pieces_ahead_of_disk = 10;

void lay_out(const AtomicFile& partial, const Datasets& datasets, const Describe& describe) {
  constexpr std::int64_t padding = 4096;  // HDF5 hands out room for small datasets in blocks
  const hdf5::File file = hdf5::create_in_memory();
  std::int64_t room = 0;
  for (const TiledDataset& dataset : datasets) {
    const Box whole = dataset.layout.box();
    hdf5::create_dataset(file.get(), dataset.name, H5T_NATIVE_DOUBLE, hdf5::shape_of(whole));
    room += whole.cells() * std::int64_t{sizeof(double)} + padding;
  }
  describe(file);
  const std::string image = hdf5::image_of(file);
  partial.file().write(image);
  partial.file().reserve(static_cast<std::int64_t>(image.size()) + room);
}

void check_visible(const std::string& path) {
  if (std::filesystem::exists(path)) return;
  throw Error(Fault::system,
              "not every rank can see that folder; write to a shared file system, or set "
              "output.write = \"gather\"");
}

// One rank's access to the cells of a partial file.
class CellWriter {
 public:
  CellWriter(const std::string& path, const hdf5::File& file, H5FD_mpio_xfer_t transfer)
      : descriptor_(path, O_WRONLY), file_(file.get()), transfer_(H5Pcreate(H5P_DATASET_XFER)) {
    hdf5::check(H5Pset_dxpl_mpio(transfer_.get(), transfer));
  }

  hdf5::Dataset open(const TiledDataset& dataset) const {
    const mpi::InCall in_call("H5Dopen");
    return hdf5::open_dataset(file_, dataset.name);
  }

  void write(const hdf5::Dataset& target, const Box& whole, const Box& piece,
             const std::vector<double>& packed) {
    const mpi::InCall in_call("H5Dwrite");
    hdf5::check(H5Dwrite(target.get(), H5T_NATIVE_DOUBLE, hdf5::select(piece, piece).get(),
                         hdf5::select(whole, piece).get(), transfer_.get(), packed.data()));
    descriptor_.start_sync(/*after_earlier_ones=*/++pieces_ % pieces_ahead_of_disk == 0);
  }

 private:
  Descriptor descriptor_;
  hid_t file_;
  hdf5::Properties transfer_;
  int pieces_ = 0;
};

void close_file(hdf5::File& file) {
  const mpi::InCall in_call("H5Fclose");
  file.close();
}

// Packing the rows first is faster than having HDF5 or MPI-IO skip the halo.
void pack_rows(const HostField& field, const Box& piece, std::vector<double>& packed) {
  const Cells cells = field.cells();
  packed.clear();
  packed.reserve(piece.cells());
  for (int j = piece.y.begin; j < piece.y.end; ++j) {
    const double* row = &cells(piece.x.begin, j);
    packed.insert(packed.end(), row, row + piece.x.size());
  }
}

// A rank writes empty pieces once it has run out. All agree after each piece, so that none leaves
// while the others wait for it in the next, and so that each can tell a slow write from a stuck
// one.
void write_own_tile(const mpi::Communicator& comm, CellWriter& writer,
                    const TiledDataset& dataset) {
  HostField field;
  hdf5::Dataset target;
  mpi::agree(comm, [&] { field = to_host(dataset.field); });
  mpi::agree(comm, [&] { target = writer.open(dataset); });
  std::vector<Box> mine = pieces(dataset.layout.tile(comm.rank()), cells_per_piece);
  mine.resize(comm.reduced(static_cast<int>(mine.size()), MPI_MAX));
  std::vector<double> packed;
  for (const Box& piece : mine) {
    mpi::agree(comm, [&] {
      pack_rows(field, piece, packed);
      writer.write(target, dataset.layout.box(), piece, packed);
    });
  }
  mpi::agree(comm, [&] { target.close(); });
}

// Only rank 0 has a `writer`. It gathers one piece of the whole grid at a time, so neither its
// memory nor the number of collectives grows with the ranks.
void gather_and_write(const mpi::Communicator& comm, std::optional<CellWriter>& writer,
                      const TiledDataset& dataset) {
  const Box whole = dataset.layout.box();
  HostField field;
  hdf5::Dataset target;
  std::vector<double> packed;
  mpi::agree(comm, [&] {
    field = to_host(dataset.field);
    if (!writer) return;
    target = writer->open(dataset);
    packed.resize(std::min<std::int64_t>(whole.cells(), cells_per_piece));
  });
  for (const Box& piece : pieces(whole, cells_per_piece)) {
    if (comm.size() == 1) {
      pack_rows(field, piece, packed);
    } else {
      gather(comm, dataset.layout, field, piece, packed.data());
    }
    mpi::on_root(comm, [&] { writer->write(target, whole, piece, packed); });
  }
  mpi::on_root(comm, [&] { target.close(); });
}

void write_together(const mpi::Communicator& comm, const std::string& path,
                    const Datasets& datasets) {
  mpi::agree(comm, [&] { check_visible(path); });
  hdf5::File file;
  bool open_on_all = false;
  try {
    mpi::agree(comm, [&] {
      const mpi::InCall in_call("H5Fopen");
      file = hdf5::open_to_write_together(path, comm.get());
    });
    open_on_all = true;
    std::optional<CellWriter> writer;
    mpi::agree(comm, [&] { writer.emplace(path, file, H5FD_MPIO_COLLECTIVE); });
    for (const TiledDataset& dataset : datasets) write_own_tile(comm, *writer, dataset);
  } catch (const std::exception& error) {
    // Closing waits for all ranks, and after a failed write may never end.
    if (!open_on_all || dynamic_cast<const SharedError*>(&error) == nullptr) mpi::abandon(file);
    const mpi::Failing failing(Error(Fault::system, error.what()));
    const mpi::InCall in_call("H5Fclose");
    file = {};
    throw;
  }
  mpi::agree(comm, [&] { close_file(file); });
}

void write_gathered(const mpi::Communicator& comm, const std::string& path,
                    const Datasets& datasets) {
  hdf5::File file;
  std::optional<CellWriter> writer;
  mpi::on_root(comm, [&] {
    const mpi::InCall in_call("H5Fopen");
    file = hdf5::open_to_write(path);
    writer.emplace(path, file, H5FD_MPIO_INDEPENDENT);
  });
  for (const TiledDataset& dataset : datasets) gather_and_write(comm, writer, dataset);
  mpi::on_root(comm, [&] { close_file(file); });
}

// MPI-IO spins in dozens of collectives, which takes seconds on shared cores, and it reads whatever
// precedes a colon in a path as the name of a file system.
bool suits_mpi_io(const mpi::Communicator& comm, const std::string& path) {
  const bool polite = comm.oversubscribed() && comm.waiting() == mpi::Waiting::poll;
  return comm.size() > 1 && !polite && path.find(':') == std::string::npos;
}

void write_cells(const mpi::Communicator& comm, const std::string& path, const Datasets& datasets,
                 Writing writing) {
  finish_kernels();
  if (writing == Writing::gather) {
    write_gathered(comm, path, datasets);
  } else {
    write_together(comm, path, datasets);
  }
}

// Each host has a cache of its own.
void sync_cells(const mpi::Communicator& comm, const std::string& path, Writing writing) {
  mpi::agree(comm, [&] {
    const bool host_wrote = writing == Writing::gather ? comm.is_root() : comm.node().rank == 0;
    if (host_wrote) Descriptor(path, O_WRONLY).sync();
  });
}

}  // namespace

void write_field_file(const mpi::Communicator& comm, const std::filesystem::path& target,
                      const Datasets& datasets, const Describe& describe, Writing writing,
                      const Publish& publish, const std::function<void()>& meanwhile) {
  const mpi::Saving saving;
  std::optional<AtomicFile> partial;
  mpi::on_root(comm, [&] {
    while_writing(target, [&] {
      lay_out(partial.emplace(target), datasets, describe);
      // Ranks on other hosts are about to read it.
      if (comm.node().ranks < comm.size()) partial->file().sync();
    });
  });
  std::string path = partial ? partial->path().string() : "";
  comm.broadcast(path);
  if (!suits_mpi_io(comm, path)) writing = Writing::gather;
  while_writing(target, [&] { write_cells(comm, path, datasets, writing); });
  if (meanwhile) meanwhile();
  while_writing(target, [&] { sync_cells(comm, path, writing); });
  mpi::on_root(comm, [&] {
    while_writing(target, [&] { while_locked(target, [&] { publish(*partial); }); });
  });
}

std::vector<Box> pieces(const Box& tile, int cells) {
  std::vector<Box> found;
  if (tile.empty()) return found;
  const int width = std::min(tile.x.size(), cells);
  const int height = cells / width;
  for (int j = tile.y.begin; j < tile.y.end; j += height) {
    for (int i = tile.x.begin; i < tile.x.end; i += width) {
      found.push_back(tile.within({{i, i + width}, {j, j + height}}));
    }
  }
  return found;
}

}  // namespace halolab::io
