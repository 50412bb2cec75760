#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "halolab/measure/cpu_time.hpp"
#include "halolab/measure/estimate.hpp"
#include "halolab/mpi/communicator.hpp"

// The one way of timing a job. Every call is collective and gives the same on all ranks.
namespace halolab::mpi {

// Wall-clock seconds over the ranks. A job is as slow as its slowest rank.
struct RankSeconds {
  double slowest = 0.0;
  double min = 0.0;
  double mean = 0.0;

  RankSeconds times(double factor) const { return {factor * slowest, factor * min, factor * mean}; }
};

RankSeconds over_ranks(const Communicator& comm, double my_seconds);
CpuTime summed_over_ranks(const Communicator& comm, CpuTime mine);

// What is timed. It must wait for its own kernels before it returns.
using Work = std::function<void()>;

// The ranks start together, and each stops its own clock.
RankSeconds time_once(const Communicator& comm, const Work& work);

// Repeated timings of one thing: the slowest rank's, and the medians of the other two figures.
struct Timing {
  Estimate slowest;
  double min = 0.0;
  double mean = 0.0;

  Timing times(double factor) const { return {slowest.times(factor), factor * min, factor * mean}; }
};

// Not collective.
Timing summarise(const std::vector<RankSeconds>& samples);

struct Repeats {
  int samples = 11;
  // Shorter work is called several times a sample, so that the clock and the start do not count.
  double shortest_sample = 1e-3;
  // Sampling ends early once it has taken this many seconds.
  double patience = std::numeric_limits<double>::infinity();
};

// Seconds a call of each work, after a warm-up. The works take turns, a sample each, so that a
// machine whose speed drifts treats them alike.
std::vector<Timing> time_in_turns(const Communicator& comm, const std::vector<Work>& works,
                                  const Repeats& repeats);
Timing time_repeatedly(const Communicator& comm, const Work& work, const Repeats& repeats);

}  // namespace halolab::mpi
