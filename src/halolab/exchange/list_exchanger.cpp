#include "halolab/exchange/list_exchanger.hpp"

#include <algorithm>
#include <array>

#include "halolab/mpi/abandon.hpp"

namespace halolab {
namespace {

std::ptrdiff_t bytes_of(int values) { return values * std::ptrdiff_t{sizeof(double)}; }

Lists longest_lists(const mpi::Communicator& comm, const Lists& mine) {
  std::array lengths{std::max(mine.left_and_right, 1), std::max(mine.bottom_and_top, 1)};
  comm.allreduce(lengths.data(), lengths.size(), MPI_INT, MPI_MAX);
  return {lengths[0], lengths[1]};
}

// All the lists are one row of one array.
Exchanger exchanger_of_lists(const mpi::Communicator& comm, const Decomposition& decomposition,
                             const Lists& lists, const ExchangeOptions& options) {
  Layout layout{.pitch = bytes_of(lists.all_values())};
  for (const Side edge : edges) {
    const std::ptrdiff_t length = bytes_of(lists.length(edge));
    layout.sent[edge] = {bytes_of(lists.first_outgoing(edge)), length, 0, 1};
    layout.received[edge] = {bytes_of(lists.first_incoming(edge)), length, 0, 1};
  }
  const Payload payload{.left_and_right = {.fixed = bytes_of(lists.left_and_right)},
                        .bottom_and_top = {.fixed = bytes_of(lists.bottom_and_top)}};
  return {comm, {.decomposition = decomposition, .payload = payload}, {&layout, 1}, options};
}

}  // namespace

int Lists::first_outgoing(Side edge) const {
  int first = 0;
  for (const Side earlier : edges) first += earlier < edge ? length(earlier) : 0;
  return first;
}

ListExchanger::ListExchanger(const mpi::Communicator& comm, const Decomposition& decomposition,
                             const Lists& needed, const ExchangeOptions& options)
    : lists_(longest_lists(comm, needed)),
      values_(make_unset_array<double, Memory>(
          "lists", decomposition.index(comm.rank()) ? lists_.all_values() : 0)),
      exchanger_(exchanger_of_lists(comm, decomposition, lists_, options)) {
  Kokkos::deep_copy(values_, 0.0);
}

ListExchanger::~ListExchanger() {
  if (exchanger_.has_messages_under_way()) mpi::abandon(values_);
}

bool ListExchanger::has_neighbour(Side edge) const {
  return exchanger_.links().on(edge) != nullptr || exchanger_.links().wraps(edge);
}

void ListExchanger::exchange() {
  const Rows row{reinterpret_cast<std::byte*>(values())};
  exchanger_.start({&row, 1});
  exchanger_.finish();
}

ListExchanger::Values ListExchanger::exchanged(const Values& outgoing) {
  if (std::none_of(edges.begin(), edges.end(), [&](Side edge) { return has_neighbour(edge); }))
    return {};
  const auto staged = Kokkos::create_mirror_view(values_);
  for (const Side edge : edges)
    std::copy(outgoing[edge].begin(), outgoing[edge].end(), &staged(lists_.first_outgoing(edge)));
  Kokkos::deep_copy(values_, staged);
  exchange();
  Kokkos::deep_copy(staged, values_);
  Values incoming;
  for (const Side edge : edges) {
    const double* first = &staged(lists_.first_incoming(edge));
    if (has_neighbour(edge)) incoming[edge].assign(first, first + lists_.length(edge));
  }
  return incoming;
}

}  // namespace halolab
