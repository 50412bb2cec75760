#pragma once

#include <optional>

#include "halolab/solver/methods/aggregation/lineage.hpp"
#include "halolab/solver/methods/aggregation/shipping.hpp"

namespace halolab::aggregation {

// A level as it is made, before it goes to the device. Its vectors hold, one after another:
//
//   the tile's unknowns and ghosts | padding | unknowns that are made here for other ranks
//
// The first two parts fill rows of a fixed length, over which sums run as they do over a field.
struct Coarsened {
  static constexpr int row_length = 256;
  static Box rows_for(int unknowns) {
    return {{0, row_length}, {0, (unknowns + row_length - 1) / row_length}};
  }

  HostGraph graph;
  Lineage lineage;
  Shipments shipments;

  int vector_size() const {
    return lineage.homes.back().first + lineage.homes.back().numbering.size();
  }
};

// Collective. The level below this one, whose grouping has the memberships of its ghosts too, or
// nothing if no unknown needs a parent.
std::optional<Coarsened> coarsen(const mpi::Communicator& comm, const HostGraph& level,
                                 Grouping& grouping, bool is_finest,
                                 const ExchangeOptions& options);

}  // namespace halolab::aggregation
