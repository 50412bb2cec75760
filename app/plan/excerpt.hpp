#pragma once

#include "halolab/mesh/nodes.hpp"

namespace halolab::app {

// The tiles around that of one rank, with their own numbers for ranks. All but a chain of messages
// is over within so few.
struct Excerpt {
  Excerpt(const Decomposition& whole, const Nodes& all_nodes, int centre_rank);

  Decomposition tiles;
  Nodes nodes;
};

}  // namespace halolab::app
