#include "halolab/exchange/list_exchanger.hpp"

#include <algorithm>
#include <array>

namespace halolab {
namespace {

Lists longest_lists(const mpi::Communicator& comm, const Lists& mine) {
  std::array lengths{std::max(mine.left_and_right, 1), std::max(mine.bottom_and_top, 1)};
  comm.allreduce(lengths.data(), lengths.size(), MPI_INT, MPI_MAX);
  return {lengths[0], lengths[1]};
}

}  // namespace

ListExchanger::ListExchanger(const mpi::Communicator& comm, const Decomposition& decomposition,
                             const Lists& needed, const ExchangeOptions& options)
    : lists_(longest_lists(comm, needed)),
      rows_(decomposition.index(comm.rank()) ? make_field("lists", lists_.rows(), 0) : Field{}),
      exchanger_(comm, {.decomposition = decomposition, .lists = lists_}, options) {
  for (const Side edge : edges) {
    has_neighbour_[edge] = decomposition.neighbour(comm.rank(), edge).has_value();
  }
}

ListExchanger::Values ListExchanger::exchanged(const Values& outgoing) {
  if (has_neighbour_.values == PerEdge<bool>{}.values) return {};
  const HostField staged = to_host(rows_);
  const Cells rows = staged.cells();
  for (const Side edge : edges) {
    std::copy(outgoing[edge].begin(), outgoing[edge].end(), &rows(0, Lists::outgoing_row(edge)));
  }
  Kokkos::deep_copy(rows_.view(), staged.view());
  exchange();
  Kokkos::deep_copy(staged.view(), rows_.view());

  Values incoming;
  for (const Side edge : edges) {
    const double* first = &rows(0, Lists::incoming_row(edge));
    if (has_neighbour_[edge]) incoming[edge].assign(first, first + lists_.length(edge));
  }
  return incoming;
}

}  // namespace halolab
