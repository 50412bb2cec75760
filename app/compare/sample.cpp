#include <algorithm>
#include <utility>

#include "compare/compare.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "job/deadlock_report.hpp"

namespace halolab::app {
namespace {

void add_activities(const mpi::Communicator& comm, Sample& sample) {
  const auto spent = [&comm](auto... activities) {
    return mpi::over_ranks(comm, (comm.timeline().total(activities) + ...));
  };
  sample.seconds = {.pack = spent(Activity::pack).mean,
                    .wait = spent(Activity::send, Activity::receive, Activity::wait).mean,
                    .compute = spent(Activity::compute).mean,
                    .reduce = spent(Activity::reduce).mean,
                    .delay = spent(Activity::delay).mean};
  sample.exchanging =
      spent(Activity::pack, Activity::send, Activity::receive, Activity::wait).slowest;
  // A delay stands for computing.
  const mpi::RankSeconds computing = spent(Activity::compute, Activity::delay);
  if (computing.mean > 0) sample.imbalance = computing.slowest / computing.mean;
}

template <class Figure>
Estimate median_of(const std::vector<Sample>& samples, const Figure& figure) {
  std::vector<double> values(samples.size());
  std::transform(samples.begin(), samples.end(), values.begin(), figure);
  return estimate_median(values);
}

// Of medians, like the times beside them: in a sum, one interrupted repeat would pass for waiting.
Shares median_shares(const std::vector<Sample>& samples) {
  constexpr std::array parts{&Shares::pack, &Shares::wait, &Shares::compute, &Shares::reduce,
                             &Shares::delay};
  Shares shares;
  double all = 0.0;
  for (const auto part : parts) {
    shares.*part =
        median_of(samples, [part](const Sample& one) { return one.seconds.*part; }).median;
    all += shares.*part;
  }
  if (all <= 0) return {};
  for (const auto part : parts) shares.*part /= all;
  return shares;
}

// The timeline is off, so no clock is read between the exchanges.
double time_bare_exchange(const mpi::Communicator& comm, Trial& trial) {
  const auto exchange = [&trial] {
    trial.exchange();
    finish_kernels();
  };
  return mpi::time_repeatedly(comm, exchange, {.samples = 1}).slowest.median;
}

}  // namespace

Sample take_sample(mpi::Communicator& comm, const TiledInput& input, const Choice& choice,
                   std::optional<double> patience, const Trace* trace) {
  const auto suspected = [&](const Wait& wait) {
    end_on_suspicion(wait, choice.decomposition, choice.applied_to(input.widest.exchange).exchange);
  };
  std::optional<DeadlockWatch> watch;
  if (patience) watch.emplace(comm, *patience, DeadlockWatch::Actions{{}, suspected});
  std::function<bool()> deadlocked;
  if (watch && comm.waiting() == mpi::Waiting::poll) deadlocked = [&] { return watch->alarmed(); };

  std::int64_t exchanges = 0;
  Distribution distribution = choice.applied_to(input.widest.exchange);
  distribution.exchange.watch = watch ? &*watch : nullptr;
  distribution.exchange.may_hang = !watch;
  distribution.exchange.count = &exchanges;
  std::unique_ptr<Trial> trial = input.make_trial(distribution);

  Sample sample;
  exchanges = 0;
  finish_kernels();
  trace != nullptr ? trace->start_section() : comm.timeline().start(0);
  sample.trial = mpi::time_once(comm, [&] {
    trial->iterate(deadlocked);
    finish_kernels();
    comm.timeline().stop();
  });
  add_activities(comm, sample);
  sample.exchanges = comm.reduced(exchanges, MPI_MAX);
  sample.ending = trial->ending();
  if (trace == nullptr && !(watch && watch->found())) {
    // A delay stands for computing, which a bare exchange does not wait for.
    if (comm.any(std::exchange(distribution.exchange.delay, 0.0) > 0)) {
      trial.reset();
      trial = input.make_trial(distribution);
    }
    sample.bare_exchange = time_bare_exchange(comm, *trial);
  }
  if (watch) sample.deadlock = watch->finish();
  return sample;
}

Rounds Measurement::rounds(const std::function<double(const Sample&)>& seconds) const {
  Rounds all(samples.back().round + 1);
  for (const Sample& sample : samples) all[sample.round] = seconds(sample);
  return all;
}

Measurement measurement_of(const std::vector<Sample>& samples) {
  const Sample& first = samples.front();
  Measurement result{first.ending, first.exchanges, samples, median_shares(samples)};
  std::vector<mpi::RankSeconds> trials;
  for (const Sample& sample : samples) {
    result.same_bits &= sample.ending.checksum == result.checksum;
    trials.push_back(sample.trial);
  }
  const auto each_of = [](std::int64_t count) {
    return 1.0 / static_cast<double>(std::max<std::int64_t>(count, 1));
  };
  result.trial = mpi::summarise(trials);
  result.per_iteration = result.trial.slowest.times(each_of(result.iterations));
  result.per_exchange =
      median_of(samples, std::mem_fn(&Sample::exchanging)).times(each_of(result.exchanges));
  result.per_bare_exchange = median_of(samples, std::mem_fn(&Sample::bare_exchange));
  result.imbalance = median_of(samples, std::mem_fn(&Sample::imbalance)).median;
  return result;
}

}  // namespace halolab::app
