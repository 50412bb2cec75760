#include "halolab/field/exact_sum.hpp"

namespace halolab {

std::vector<double> grouped_sums(const mpi::Communicator& comm, int groups,
                                 const std::vector<GroupedTerm>& terms) {
  std::vector<double> largest(groups);
  for (const auto& [group, term] : terms)
    largest[group] = std::isnan(term) ? INFINITY : std::max(largest[group], std::abs(term));
  comm.allreduce(largest.data(), groups, MPI_DOUBLE, MPI_MAX);
  std::vector<double> scales(groups);
  for (int n = 0; n < groups; ++n) scales[n] = std::ldexp(1.0, detail::shift_to(31, largest[n]));

  std::vector<FixedPointSum> sums(groups);
  for (const auto& [group, term] : terms) sums[group].add(term * scales[group]);
  for (FixedPointSum& sum : sums) sum.join({});
  static_assert(sizeof(FixedPointSum) == 3 * sizeof(std::uint64_t));
  comm.allreduce(sums.data(), 3 * groups, MPI_UINT64_T, MPI_SUM);

  std::vector<double> totals(groups);
  for (int n = 0; n < groups; ++n) {
    FixedPointSum carried;
    carried.join(sums[n]);
    totals[n] = std::isinf(largest[n]) ? largest[n] : carried.value() / scales[n];
  }
  return totals;
}

}  // namespace halolab
