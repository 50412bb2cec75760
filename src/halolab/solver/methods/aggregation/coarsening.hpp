#pragma once

#include <optional>

#include "halolab/solver/methods/aggregation/children.hpp"
#include "halolab/solver/methods/aggregation/host_graph.hpp"

namespace halolab::aggregation {

// Collective. The level below `children`, or nothing if none of them needs a parent. Groups merge
// across links of `least_strength` or more. Every decision is made within one block, from values
// that are the same on any decomposition, and so is the result.
std::optional<HostGraph> coarsen(Children& children, double least_strength,
                                 const ExchangeOptions& options);

}  // namespace halolab::aggregation
