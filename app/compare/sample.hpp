#pragma once

#include <optional>
#include <vector>

#include "compare/compare.hpp"
#include "halolab/io/trace.hpp"

namespace halolab::app {

// The input, as read for one decomposition.
struct TiledInput {
  Distribution widest;
  MakeTrial make_trial{};
};

// One trial, the same on all ranks. After a deadlock, only the cycle means anything.
struct Sample {
  Cycle deadlock;
  Ending ending;
  std::int64_t exchanges = 0;
  mpi::RankSeconds solve;
  Shares seconds;           // of a mean rank
  double exchanging = 0.0;  // the most seconds that a rank packs and waits
  double imbalance = 1.0;
};

// Collective. Sets a trial up, which is not timed, and runs it. Without `patience`, nothing looks
// for a deadlock. The caller ends the section that this starts in a trace.
Sample take_sample(mpi::Communicator& comm, const TiledInput& input, const Choice& choice,
                   std::optional<double> patience, const Trace* trace);

Rounds rounds_of(const std::vector<Sample>& samples);
// Leaves the ratios and the place to `relate_rows`.
Measurement measurement_of(const std::vector<Sample>& samples);

}  // namespace halolab::app
