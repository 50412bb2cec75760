#pragma once

#include <string>
#include <string_view>

#include "halolab/field/field.hpp"
#include "halolab/halolab.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/communicator.hpp"
#include "halolab/solver/model/validation.hpp"

namespace halolab {

inline void require(bool condition, std::string_view otherwise) {
  if (!condition) throw Error(Fault::input, std::string(otherwise));
}

struct DomainParts {
  DomainParts(MPI_Comm parent, const Grid& whole, const Boundaries& sides,
              const TileWidths& widths);

  Box tile() const { return decomposition.tile(comm.rank()); }
  // Throws unless the caller's array is the tile, or else that box, with some halo.
  Cells cells_of(const Array& array, std::string_view what) const {
    return cells_of(array, what, tile());
  }
  Cells cells_of(const Array& array, std::string_view what, const Box& cells) const;

  mpi::Communicator comm;
  Grid grid;
  Boundaries boundaries;
  Decomposition decomposition;
};

struct Domain::Parts : DomainParts {
  using DomainParts::DomainParts;
};

}  // namespace halolab
