#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "halolab/field/field.hpp"
#include "halolab/io/atomic_file.hpp"
#include "halolab/io/hdf5_handle.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab::io {

// How the tiles of a field reach a file.
enum class Writing {
  parallel,  // every rank writes its own, where MPI-IO suits
  gather,    // rank 0 gathers and writes them, a few rows at a time
};

// A dataset, and where its cells are: each rank has its tile of `layout` somewhere in `field`.
struct TiledDataset {
  std::string name;
  Field field;
  Decomposition layout;
};

// Adds all that is small to a file in which the tiled datasets exist already. Only rank 0 calls it.
using Describe = std::function<void(const hdf5::File&)>;

// Publishes the finished partial file. Only rank 0 calls it, while no other job does so for this
// target.
using Publish = std::function<void(AtomicFile&)>;

// Writes an HDF5 file whole or not at all. Collective; throws SharedError.
//
// HDF5 does not recover from a write that fails for lack of room, so it is not given the chance:
// rank 0 builds the file's structure in memory, writes that with plain calls, and reserves the room
// for the cells. Then the ranks fill them in, and run `meanwhile` while the disk is still busy.
void write_field_file(const mpi::Communicator& comm, const std::filesystem::path& target,
                      const std::vector<TiledDataset>& datasets, const Describe& describe,
                      Writing writing, const Publish& publish,
                      const std::function<void()>& meanwhile = {});

// A tile in pieces of at most `cells` cells, in the order of the file.
std::vector<Box> pieces(const Box& tile, int cells);

}  // namespace halolab::io
