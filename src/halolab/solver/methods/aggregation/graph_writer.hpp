#pragma once

#include <functional>

#include "halolab/solver/methods/aggregation/aggregates.hpp"
#include "halolab/solver/methods/aggregation/host_graph.hpp"

namespace halolab::aggregation {

// Gives the aggregates of a cell of the tile. It is called from several threads.
using AggregatesOf = std::function<void(int i, int j, Aggregates&)>;

// Collective. Fills in the operator of a graph that has its numbering. `inverse_diagonals` has
// 1 / D for each unknown, ghosts too, where D is the sum of its children's diagonals.
void write_operator(HostGraph& graph, const double* inverse_diagonals,
                    const AggregatesOf& aggregates_of);

}  // namespace halolab::aggregation
