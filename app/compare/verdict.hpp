#pragma once

#include <optional>
#include <vector>

#include "compare/compare.hpp"

namespace halolab {

// What a slower row spends most of its extra time on.
enum class Cause {
  waiting,
  imbalance,  // waiting too, but for a rank that has more to compute
  packing,
  reductions,
  redundant_work,  // computing, because a wider halo repeats more of the neighbours' cells
  memory_traffic,  // computing, because a narrower halo makes more passes over the tile
  computing,       // the same cells, in tiles or parts of a worse shape
};

struct Loss {
  Cause cause;
  double seconds;  // an iteration, beyond those of the faster row
};

Loss main_loss(const ComparedRow& slower, const ComparedRow& faster);

// What a comparison comes to. The rows belong to it.
struct CompareVerdict {
  const ComparedRow* best = nullptr;
  std::vector<const ComparedRow*> tied;  // the other safe rows in its place
  // The input's own choice, with the halo that `run` would use if that was timed.
  const ComparedRow* own = nullptr;
  // A row to explain the best one's lead by: the input's own, or else the slowest.
  const ComparedRow* beaten = nullptr;
};

// Its `best` is null, and the rest empty, if no row can be recommended. Needs no MPI.
CompareVerdict verdict_on(const Comparison& comparison, const Config& input);

}  // namespace halolab
