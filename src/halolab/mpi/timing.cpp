#include "halolab/mpi/timing.hpp"

#include <array>
#include <cstddef>
#include <utility>

#include "halolab/measure/clock.hpp"

namespace halolab::mpi {
namespace {

RankSeconds time_calls(const Communicator& comm, const Work& work, int calls) {
  return time_once(comm, [&] {
    for (int call = 0; call < calls; ++call) work();
  });
}

// Warms the work up, and finds how many calls fill a sample.
int calls_per_sample(const Communicator& comm, const Work& work, double shortest_sample) {
  constexpr int most_calls = 1 << 24;
  work();  // a first call pays for page faults and connections
  int calls = 1;
  if (shortest_sample <= 0) return calls;
  // One interruption must not pass for a full sample, so two in a row have to be long enough.
  for (int long_in_a_row = 0; long_in_a_row < 2 && calls < most_calls;) {
    const bool long_enough = time_calls(comm, work, calls).slowest >= shortest_sample;
    long_in_a_row = long_enough ? long_in_a_row + 1 : 0;
    if (!long_enough) calls *= 2;
  }
  return calls;
}

}  // namespace

RankSeconds over_ranks(const Communicator& comm, double my_seconds) {
  std::array extremes{my_seconds, -my_seconds};
  comm.allreduce(extremes.data(), extremes.size(), MPI_DOUBLE, MPI_MAX);
  return {extremes[0], -extremes[1], comm.reduced(my_seconds, MPI_SUM) / comm.size()};
}

CpuTime summed_over_ranks(const Communicator& comm, CpuTime mine) {
  return {comm.reduced(mine.user, MPI_SUM), comm.reduced(mine.system, MPI_SUM)};
}

RankSeconds time_once(const Communicator& comm, const Work& work) {
  comm.barrier();
  const Stopwatch watch;
  work();
  return over_ranks(comm, watch.seconds());
}

Timing summarise(const std::vector<RankSeconds>& samples) {
  const auto estimate = [&](double RankSeconds::*figure) {
    std::vector<double> values;
    values.reserve(samples.size());
    for (const RankSeconds& sample : samples) values.push_back(sample.*figure);
    return estimate_median(std::move(values));
  };
  return {estimate(&RankSeconds::slowest), estimate(&RankSeconds::min).median,
          estimate(&RankSeconds::mean).median};
}

std::vector<Timing> time_in_turns(const Communicator& comm, const std::vector<Work>& works,
                                  const Repeats& repeats) {
  std::vector<int> calls(works.size());
  for (std::size_t n = 0; n < works.size(); ++n) {
    calls[n] = calls_per_sample(comm, works[n], repeats.shortest_sample);
  }
  std::vector<std::vector<RankSeconds>> samples(works.size());
  double spent = 0.0;
  for (int sample = 0; sample < repeats.samples && spent <= repeats.patience; ++sample) {
    for (std::size_t n = 0; n < works.size(); ++n) {
      // Short work pays for what the last one left in the caches, and for more than one call.
      if (calls[n] > 1) time_calls(comm, works[n], calls[n]);
      samples[n].push_back(time_calls(comm, works[n], calls[n]));
      spent += samples[n].back().slowest;
    }
  }
  std::vector<Timing> timings(works.size());
  for (std::size_t n = 0; n < works.size(); ++n) {
    timings[n] = summarise(samples[n]).times(1.0 / calls[n]);
  }
  return timings;
}

Timing time_repeatedly(const Communicator& comm, const Work& work, const Repeats& repeats) {
  return time_in_turns(comm, {work}, repeats).front();
}

}  // namespace halolab::mpi
