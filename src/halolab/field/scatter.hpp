#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halolab/field/field.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

enum class ScatterMethod {
  scatterv,   // MPI_Scatterv and MPI_Gatherv with one resized subarray, for equal tiles only
  alltoallw,  // MPI_Alltoallw with a subarray a rank, for any tiles
};

// The cells that two row-major arrays have room for: rank 0's of the whole grid, and this rank's of
// its tile, halo and padding included. With alltoallw, rank 0 may have only part of the grid.
struct ScatterArrays {
  Box whole;
  Box local;
};

// Whether the tiles are equal, and each starts at an index of `whole` that an int can hold.
bool fits_scatterv(const Decomposition& decomposition, const Box& whole);

// The datatypes that move tiles between rank 0's array and the interior of every rank's, with no
// copy of ours in between. Every rank must have a tile.
class TileScatter {
 public:
  // Left to itself, it takes scatterv where that fits.
  TileScatter(const mpi::Communicator& comm, const Decomposition& decomposition,
              const ScatterArrays& arrays, MPI_Datatype element,
              std::optional<ScatterMethod> method = {});

  // Collective, on host memory. Only rank 0 uses `whole`. Nothing outside the tiles is touched.
  void scatter(const void* whole, void* local) const;
  void gather(const void* local, void* whole) const;

 private:
  // One side of a collective call: what goes to, or comes from, each rank.
  struct Portions {
    std::vector<int> counts;
    std::vector<int> displacements;
    std::vector<MPI_Datatype> types;
  };

  void describe_equal_tiles(const Decomposition& decomposition, const Box& whole,
                            MPI_Datatype element);
  void describe_each_tile(const Decomposition& decomposition, const Box& whole,
                          MPI_Datatype element);
  void alltoallw(const void* from, const Portions& sent, void* to, const Portions& received) const;

  const mpi::Communicator* comm_;
  ScatterMethod method_ = ScatterMethod::alltoallw;
  mpi::Datatype interior_;
  std::vector<mpi::Datatype> tile_types_;
  Portions whole_;
  Portions local_;
};

// This rank's tile of `whole`, which only rank 0 holds, with zeros in its halo. Collective.
Field scatter(const mpi::Communicator& comm, const Decomposition& decomposition,
              const HostField& whole, const std::string& label, int halo);

// Collective. Rank 0's `packed` gets the cells of `part`, row by row, from the tiles that have
// them. A tile of the decomposition may reach into the field's halo.
void gather(const mpi::Communicator& comm, const Decomposition& decomposition,
            const HostField& field, const Box& part, double* packed);

}  // namespace halolab
