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

// Ratios are to the fastest row that can be recommended, or else to the fastest of all.
void rank_rows(const std::vector<Measurement*>& measured,
               const std::vector<ComparedRow*>& candidates) {
  std::vector<Rounds> field;
  for (const ComparedRow* row : candidates) field.push_back(row->measured->rounds());
  if (field.empty()) {
    for (const Measurement* row : measured) field.push_back(row->rounds());
  }
  if (field.empty()) return;
  const Rounds& best = field[fastest_of(field)];
  std::vector<Estimate> ratios;
  for (Measurement* row : measured) {
    row->ratio_to_best = paired_ratio(row->rounds(), best);
    ratios.push_back(row->ratio_to_best);
  }
  const std::vector<int> places = places_of(ratios);
  for (std::size_t n = 0; n < measured.size(); ++n) measured[n]->place = places[n];
}

// Whether a row's trials are as good as the fastest's. The input's own are, unless they surely
// lose. Another's must be close to the fastest's, and surely gain if that is the reason for a
// change.
bool ties_with_fastest(const ComparedRow& row, const ComparedRow* own) {
  constexpr double close = 1.1;
  const Measurement& measured = *row.measured;
  if (surely_slower(measured.ratio_to_best)) return false;
  if (&row == own) return true;
  const bool must_gain =
      own != nullptr && own->is_safe_and_right() && surely_slower(own->measured->ratio_to_best);
  return measured.ratio_to_best.median <= close &&
         (!must_gain || surely_slower(paired_ratio(own->measured->rounds(), measured.rounds())));
}

ComparedRow& nearest_to_input(const std::vector<ComparedRow*>& rows) {
  return **std::min_element(rows.begin(), rows.end(), [](const auto* a, const auto* b) {
    return std::tuple{a->changes, a->measured->ratio_to_best.median} <
           std::tuple{b->changes, b->measured->ratio_to_best.median};
  });
}

// A tie keeps as much of the input as it can.
ComparedRow& row_to_recommend(std::vector<ComparedRow*> rows, const Comparison& comparison) {
  const ComparedRow* own = comparison.own_choice();
  std::erase_if(rows, [own](const ComparedRow* row) { return !ties_with_fastest(*row, own); });
  const int halo = nearest_to_input(rows).choice.halo;
  std::erase_if(rows, [halo](const ComparedRow* row) { return row->choice.halo != halo; });
  std::vector<Rounds> bare;
  for (const ComparedRow* row : rows) bare.push_back(row->measured->bare_rounds());
  const ComparedRow& quickest = *rows[fastest_of(bare)];
  std::erase_if(
      rows, [&](const ComparedRow* row) { return comparison.loses_bare_exchange(*row, quickest); });
  return nearest_to_input(rows);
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

bool ComparedRow::is_safe_and_right() const {
  return measured && is_safe(choice.mode) && measured->same_bits &&
         measured->status != Status::diverged;
}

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
    row.measured->ratio = paired_ratio(row.measured->rounds(), peer->measured->rounds()).median;
  }
  mark_differing_bits(measured);
  std::vector<ComparedRow*> candidates;
  for (ComparedRow& row : rows) {
    if (row.is_safe_and_right()) candidates.push_back(&row);
  }
  rank_rows(measured, candidates);
  if (!candidates.empty()) row_to_recommend(candidates, *this).measured->recommended = true;
  sort_rows(rows);
}

bool Comparison::loses_bare_exchange(const ComparedRow& row, const ComparedRow& other) const {
  constexpr double worth_a_change = 1.05;
  if (!imitates_code || row.choice.halo != other.choice.halo) return false;
  const Estimate ratio = paired_ratio(row.measured->bare_rounds(), other.measured->bare_rounds());
  return surely_slower(ratio) && ratio.median > worth_a_change;
}

const ComparedRow* Comparison::find(const Choice& choice) const {
  const auto found = std::find_if(rows.begin(), rows.end(),
                                  [&](const ComparedRow& row) { return row.choice == choice; });
  return found == rows.end() ? nullptr : &*found;
}

const ComparedRow* Comparison::own_choice() const {
  const auto found =
      std::find_if(rows.begin(), rows.end(), std::mem_fn(&ComparedRow::is_own_choice));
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
