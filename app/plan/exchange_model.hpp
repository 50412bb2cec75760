#pragma once

#include "halolab/exchange/pattern.hpp"
#include "halolab/mesh/nodes.hpp"
#include "plan/machine.hpp"

namespace halolab::app {

// Seconds of one exchange, on the rank that it takes longest.
struct ExchangeTime {
  double working = 0.0;  // in packing and in calls, which no computing can hide
  double waiting = 0.0;
  bool is_measured = false;  // whether a benchmark has corrected the model for this mode

  double total() const { return working + waiting; }
};

// It is played on an excerpt of the tiles. If all of them together have a longer chain of messages,
// `longest_chain` says so. The mode must not deadlock.
ExchangeTime time_of_exchange(const Pattern& pattern, const ModeSpec& mode, const Nodes& nodes,
                              const Machine& machine, int longest_chain);

double time_of_reduction(int ranks, const Nodes& nodes, const Machine& machine);

// How many sides of an inner tile have ghost cells to fill: left and right, and bottom and top.
// The two sides of a tile that wraps count as one, since their cells are copied once and not twice.
struct GhostSides {
  explicit GhostSides(const Pattern& pattern);

  double x;
  double y;
};

}  // namespace halolab::app
