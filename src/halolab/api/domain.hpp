#pragma once

#include <string>
#include <string_view>

#include "halolab/field/field.hpp"
#include "halolab/halolab.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

inline void require(bool condition, std::string_view otherwise) {
  if (!condition) throw Error(Fault::input, std::string(otherwise));
}

struct DomainParts {
  DomainParts(MPI_Comm parent, const Grid& whole, const Boundaries& sides,
              const TileWidths& widths);

  Box tile() const { return decomposition.tile(comm.rank()); }
  // The caller's array as a field, without a copy. Throws unless it is the tile with some halo.
  Field field_of(const Array& array, std::string_view what) const;

  mpi::Communicator comm;
  Grid grid;
  Boundaries boundaries;
  Decomposition decomposition;
};

struct Domain::Parts : DomainParts {
  using DomainParts::DomainParts;
};

}  // namespace halolab
