#pragma once

#include <functional>

#include "halolab/solver/methods/aggregation/galerkin.hpp"

namespace halolab::aggregation {

// Gives the aggregates of a cell that another rank has added up. It is called from several threads.
using ShippedAggregates = std::function<void(int i, int j, Aggregates&)>;

// Collective. Fills in the operator of a graph that has its numbering. `sums` has the children of
// the cells `made_here`. `resistances` has those of each unknown's Bulk, ghosts too.
void write_operator(HostGraph& graph, const PerDirection<HostArray<double>>& resistances,
                    const Box& made_here, const GalerkinSums& sums,
                    const ShippedAggregates& shipped);

}  // namespace halolab::aggregation
