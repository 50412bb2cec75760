#include <algorithm>
#include <map>

#include "halolab/study/compare_sample.hpp"

namespace halolab {
namespace {

// Of medians, like the times beside them: in a sum, one interrupted repeat would pass for waiting.
Shares shares_of(const std::vector<Sample>& samples) {
  const auto median_of = [&](const auto& seconds) {
    std::vector<double> values(samples.size());
    std::transform(samples.begin(), samples.end(), values.begin(), seconds);
    return estimate_median(values).median;
  };
  const double pack = median_of([](const Sample& one) { return one.mean_pack; });
  const double wait =
      median_of([](const Sample& one) { return one.exchanging.mean - one.mean_pack; });
  const double compute = median_of([](const Sample& one) { return one.compute.mean; });
  const double reduce = median_of([](const Sample& one) { return one.mean_reduce; });
  const double all = pack + wait + compute + reduce;
  if (all <= 0) return {};
  return {pack / all, wait / all, compute / all, reduce / all};
}

// The odd one out is the row that differs from most others. In a tie, no row can be trusted.
void mark_differing_bits(const std::vector<Measurement*>& measured) {
  std::map<std::uint64_t, std::size_t> votes;
  for (const Measurement* row : measured) ++votes[row->checksum];
  for (Measurement* row : measured) {
    row->same_bits &= 2 * votes[row->checksum] > measured.size();
  }
}

// A row takes a new place only if it is slower than every row before it, beyond doubt.
void assign_places(std::vector<Measurement*> measured) {
  std::sort(measured.begin(), measured.end(), [](const Measurement* a, const Measurement* b) {
    return a->solve.slowest.low < b->solve.slowest.low;
  });
  int place = 1;
  double highest = measured.empty() ? 0.0 : measured.front()->solve.slowest.high;
  for (Measurement* row : measured) {
    const Estimate& seconds = row->solve.slowest;
    if (seconds.samples >= fewest_trusted_samples && seconds.low > highest) ++place;
    highest = std::max(highest, seconds.high);
    row->place = place;
  }
}

}  // namespace

Measurement measurement_of(const std::vector<Sample>& samples) {
  const Sample& first = samples.front();
  Measurement result;
  result.status = first.status;
  result.iterations = first.iterations;
  result.checksum = first.checksum;
  std::vector<mpi::RankSeconds> solves;
  std::vector<double> exchanging;
  std::vector<double> imbalances;
  for (const Sample& sample : samples) {
    result.same_bits &= sample.checksum == first.checksum;
    solves.push_back(sample.solve);
    exchanging.push_back(sample.exchanging.slowest);
    imbalances.push_back(sample.compute.mean > 0 ? sample.compute.slowest / sample.compute.mean
                                                 : 1);
  }
  const auto each_of = [](std::int64_t count) {
    return 1.0 / static_cast<double>(std::max<std::int64_t>(count, 1));
  };
  result.solve = mpi::summarise(solves);
  result.per_iteration = result.solve.slowest.times(each_of(first.iterations));
  result.per_exchange = estimate_median(exchanging).times(each_of(first.exchanges));
  result.shares = shares_of(samples);
  result.imbalance = estimate_median(imbalances).median;
  return result;
}

void relate_rows(std::vector<ComparedRow>& rows) {
  std::vector<Measurement*> measured;
  for (ComparedRow& row : rows) {
    if (!row.measured) continue;
    measured.push_back(&*row.measured);
    const auto peer = std::find_if(rows.begin(), rows.end(), [&](const ComparedRow& other) {
      return other.mode == Mode::nonblocking && other.decomposition == row.decomposition;
    });
    if (peer == rows.end() || !peer->measured) continue;
    row.measured->ratio = row.measured->solve.slowest.median / peer->measured->solve.slowest.median;
  }
  mark_differing_bits(measured);
  assign_places(measured);
}

bool Comparison::bits_agree() const {
  return std::all_of(rows.begin(), rows.end(), [](const ComparedRow& row) {
    return !row.measured || row.measured->same_bits;
  });
}

}  // namespace halolab
