#include <algorithm>
#include <climits>
#include <map>
#include <tuple>

#include "compare/compare.hpp"

namespace halolab::app {
namespace {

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

}  // namespace

void Comparison::relate_rows() {
  std::vector<Measurement*> measured;
  for (ComparedRow& row : rows) {
    if (!row.measured) continue;
    measured.push_back(&*row.measured);
    Choice plain = row.choice;
    plain.mode = Mode::nonblocking;
    // With `auto` corners, a safe mode may have phases where an unsafe one has none.
    if (find(plain) == nullptr && !names_corners) plain.corners = Corners::phases;
    const ComparedRow* peer = find(plain);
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

const ComparedRow* Comparison::find(const Choice& choice) const {
  const auto found = std::find_if(rows.begin(), rows.end(),
                                  [&](const ComparedRow& row) { return row.choice == choice; });
  return found == rows.end() ? nullptr : &*found;
}

const ComparedRow* Comparison::first_measured(
    const std::function<bool(const ComparedRow&)>& holds) const {
  for (const ComparedRow& row : rows) {
    if (row.measured && holds(row)) return &row;
  }
  return nullptr;
}

}  // namespace halolab::app
