#pragma once

#include <vector>

#include "halolab/exchange/exchanger.hpp"

namespace halolab {

// The lengths of the lists of doubles that a tile swaps with its neighbours. In memory, the four
// that go out lie end to end, and the four that come in follow them.
struct Lists {
  int left_and_right = 1;
  int bottom_and_top = 1;

  int length(Side edge) const { return offset(edge).x != 0 ? left_and_right : bottom_and_top; }
  int all_values() const { return 4 * (left_and_right + bottom_and_top); }
  int first_outgoing(Side edge) const;
  int first_incoming(Side edge) const { return all_values() / 2 + first_outgoing(edge); }
};

// Swaps a list of values with the neighbour beyond each edge, in any mode: the halo exchange of
// data that is not laid out as a grid. All ranks' messages are as long as the longest, since `rma`
// and `shared` must know where a neighbour keeps each of its own.
class ListExchanger {
 public:
  using Values = PerEdge<std::vector<double>>;

  // Collective, as is destruction. `needed` are this rank's longest lists.
  ListExchanger(const mpi::Communicator& comm, const Decomposition& decomposition,
                const Lists& needed, const ExchangeOptions& options);
  ~ListExchanger();

  // For kernels: they fill the outgoing lists, and after the exchange they read the incoming ones.
  const Lists& lists() const { return lists_; }
  double* values() const { return values_.data(); }
  void exchange();

  // For the host. What comes back is padded, and is empty where there is no neighbour.
  Values exchanged(const Values& outgoing);

  bool has_neighbour(Side edge) const;

 private:
  Lists lists_;
  DeviceArray<double> values_;
  Exchanger exchanger_;
};

}  // namespace halolab
