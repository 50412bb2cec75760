#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compare/compare.hpp"
#include "halolab/exchange/deadlock/watch.hpp"
#include "halolab/from_input/build_problem.hpp"
#include "halolab/io/trace.hpp"

namespace halolab {

// One decomposition of the compared problem. Every solve starts from a copy of its fields.
struct TiledProblem {
  Config config;
  Distribution distribution;  // of the problem's own fields
  Problem problem;
};

// One solve, the same on all ranks. After a deadlock, only the cycle means anything.
struct Sample {
  Cycle deadlock;
  Status status = Status::completed;
  std::int64_t iterations = 0;
  std::int64_t exchanges = 0;
  std::uint64_t checksum = 0;
  mpi::RankSeconds solve;
  mpi::RankSeconds exchanging;  // packing and waiting
  mpi::RankSeconds compute;     // and any delay, which stands for it
  double mean_delay = 0.0;
  double mean_pack = 0.0;
  double mean_reduce = 0.0;
};

struct SampleOptions {
  const Choice& choice;
  std::optional<double> patience;  // without it, nothing looks for a deadlock
  DeadlockWatch::Suspected suspected{};
  Trace* trace = nullptr;
  std::string title{};  // of its section of the trace
};

// Collective. Sets a solver up, which is not timed, and solves once.
Sample take_sample(mpi::Communicator& comm, const TiledProblem& tiled,
                   const SampleOptions& options);

// Leaves the ratios and the place to `relate_rows`.
Measurement measurement_of(const std::vector<Sample>& samples);

// Fills in what depends on the other rows: agreement of bits, ratios and places. Then sorts them.
void relate_rows(std::vector<ComparedRow>& rows);

}  // namespace halolab
