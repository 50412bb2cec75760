#pragma once

#include <vector>

#include "halolab/exchange/exchanger.hpp"

namespace halolab {

// Swaps a list of values with the neighbour beyond each edge, in any mode: the halo exchange of
// data that is not laid out as a grid. All ranks' messages are as long as the longest, since `rma`
// and `shared` must know where a neighbour keeps each of its own.
class ListExchanger {
 public:
  using Values = PerEdge<std::vector<double>>;

  // Collective, as is destruction. `needed` are this rank's longest lists.
  ListExchanger(const mpi::Communicator& comm, const Decomposition& decomposition,
                const Lists& needed, const ExchangeOptions& options);

  // For kernels: they fill the outgoing rows, and after the exchange they read the incoming ones.
  Cells rows() const { return rows_.cells(); }
  void exchange() { exchanger_.exchange(rows_); }

  // For the host. What comes back is padded, and is empty where there is no neighbour.
  Values exchanged(const Values& outgoing);

  bool has_neighbour(Side edge) const { return has_neighbour_[edge]; }

 private:
  Lists lists_;
  Field rows_;
  Exchanger exchanger_;
  PerEdge<bool> has_neighbour_;
};

}  // namespace halolab
