#pragma once

#include <memory>

#include "halolab/solver/methods/aggregation/children.hpp"
#include "halolab/solver/methods/aggregation/host_graph.hpp"

namespace halolab::aggregation {

// An aggregation level, whose tiles never part a block. Both arguments must outlive the result.
std::unique_ptr<Children> graph_as_children(const TimedLevel& level, const HostGraph& graph);

}  // namespace halolab::aggregation
