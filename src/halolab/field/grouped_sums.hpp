#pragma once

#include <functional>
#include <vector>

#include "halolab/mpi/communicator.hpp"

namespace halolab {

using AddToGroup = std::function<void(int group, double term)>;

// Collective. Many reproducible sums, as exact_sum() would give them, in two reductions. The host
// lists this rank's terms twice, through `for_each_term`.
std::vector<double> grouped_sums(const mpi::Communicator& comm, int groups,
                                 const std::function<void(const AddToGroup&)>& for_each_term);

}  // namespace halolab
