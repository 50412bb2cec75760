#include <algorithm>
#include <climits>
#include <map>
#include <tuple>

#include "compare/sample.hpp"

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
  const double compute =
      median_of([](const Sample& one) { return one.compute.mean - one.mean_delay; });
  const double delay = median_of([](const Sample& one) { return one.mean_delay; });
  const double reduce = median_of([](const Sample& one) { return one.mean_reduce; });
  const double all = pack + wait + compute + reduce + delay;
  if (all <= 0) return {};
  return {pack / all, wait / all, compute / all, reduce / all, delay / all};
}

// The odd one out is the row that differs from most others. In a tie, no row can be trusted.
void mark_differing_bits(const std::vector<Measurement*>& measured) {
  std::map<std::uint64_t, std::size_t> votes;
  for (const Measurement* row : measured) ++votes[row->checksum];
  for (Measurement* row : measured) {
    row->same_bits &= 2 * votes[row->checksum] > measured.size();
  }
}

bool can_be_recommended(const ComparedRow& row) {
  return row.measured && is_safe(row.choice.mode) && row.measured->same_bits &&
         row.measured->status != Status::diverged;
}

std::vector<Rounds> rounds_of(const std::vector<Measurement*>& measured) {
  std::vector<Rounds> rounds;
  for (const Measurement* row : measured) rounds.push_back(row->rounds);
  return rounds;
}

// Ratios are to the row that is recommended, or else to the fastest of all.
void rank_rows(const std::vector<Measurement*>& measured,
               const std::vector<Measurement*>& candidates) {
  if (measured.empty()) return;
  const std::vector<Measurement*>& field = candidates.empty() ? measured : candidates;
  Measurement& best = *field[fastest_of(rounds_of(field))];
  best.recommended = !candidates.empty();
  const std::vector<int> places = places_of(rounds_of(measured));
  for (std::size_t n = 0; n < measured.size(); ++n) {
    measured[n]->place = places[n];
    measured[n]->ratio_to_best = paired_ratio(measured[n]->rounds, best.rounds);
  }
}

void sort_rows(std::vector<ComparedRow>& rows) {
  const auto order = [](const ComparedRow& row) {
    if (!row.measured) return std::tuple{INT_MAX, true, 0.0};
    return std::tuple{row.measured->place, !row.measured->recommended,
                      row.measured->ratio_to_best.median};
  };
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const ComparedRow& a, const ComparedRow& b) { return order(a) < order(b); });
}

const ComparedRow* row_with(const Choice& choice, const std::vector<ComparedRow>& rows) {
  const auto found = std::find_if(rows.begin(), rows.end(),
                                  [&](const ComparedRow& row) { return row.choice == choice; });
  return found == rows.end() ? nullptr : &*found;
}

}  // namespace

Measurement measurement_of(const std::vector<Sample>& samples) {
  const Sample& first = samples.front();
  Measurement result;
  result.status = first.status;
  result.iterations = first.iterations;
  result.exchanges = first.exchanges;
  result.checksum = first.checksum;
  std::vector<mpi::RankSeconds> solves;
  std::vector<double> exchanging;
  std::vector<double> imbalances;
  for (const Sample& sample : samples) {
    result.same_bits &= sample.checksum == first.checksum;
    solves.push_back(sample.solve);
    result.rounds.push_back(sample.solve.slowest);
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
    Choice plain = row.choice;
    plain.mode = Mode::nonblocking;
    const ComparedRow* peer = row_with(plain, rows);
    if (peer == nullptr || !peer->measured) continue;
    row.measured->ratio = paired_ratio(row.measured->rounds, peer->measured->rounds).median;
  }
  mark_differing_bits(measured);
  std::vector<Measurement*> candidates;
  for (ComparedRow& row : rows) {
    if (can_be_recommended(row)) candidates.push_back(&*row.measured);
  }
  rank_rows(measured, candidates);
  sort_rows(rows);
}

const ComparedRow* Comparison::find(const Choice& choice) const { return row_with(choice, rows); }

const ComparedRow* Comparison::recommended() const {
  const auto found = std::find_if(rows.begin(), rows.end(), [](const ComparedRow& row) {
    return row.measured && row.measured->recommended;
  });
  return found == rows.end() ? nullptr : &*found;
}

bool Comparison::diverged() const {
  return std::any_of(rows.begin(), rows.end(), [](const ComparedRow& row) {
    return row.measured && row.measured->status == Status::diverged;
  });
}

bool Comparison::bits_agree() const {
  return std::all_of(rows.begin(), rows.end(), [](const ComparedRow& row) {
    return !row.measured || row.measured->same_bits;
  });
}

}  // namespace halolab
