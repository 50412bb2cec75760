#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "halolab/exchange/deadlock_watch.hpp"
#include "halolab/study/compare.hpp"
#include "halolab/study/problem.hpp"
#include "halolab/study/trace.hpp"

namespace halolab {

// One decomposition of the compared problem. Every solve starts from a copy of its fields.
struct Arena {
  Config config;
  Distribution distribution;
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
  mpi::RankSeconds compute;
  double mean_pack = 0.0;
  double mean_reduce = 0.0;
};

struct SampleOptions {
  Mode mode = Mode::nonblocking;
  std::optional<double> patience;  // without it, nothing looks for a deadlock
  Watchdog::Action suspected;
  Trace* trace = nullptr;
};

// Collective. Sets a solver up, which is not timed, and solves once.
Sample take_sample(mpi::Communicator& comm, const Arena& arena, const SampleOptions& options);

// Leaves the ratio and the place to `relate_rows`.
Measurement measurement_of(const std::vector<Sample>& samples);

// Fills in what depends on the other rows: agreement of bits, ratios and places.
void relate_rows(std::vector<ComparedRow>& rows);

}  // namespace halolab
