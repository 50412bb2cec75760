#include <algorithm>

#include "compare/compare.hpp"
#include "job/text.hpp"

namespace halolab::app {
namespace {

// The time that a rank of mean speed has to wait for the slowest, as a share of all.
double idle_share(const Measurement& row) {
  return (row.imbalance - 1) * (row.shares.compute + row.shares.delay);
}

std::string cause_of_waiting(const Measurement& slower, const Measurement& faster) {
  if (slower.exchanges == faster.exchanges) return "waiting for messages";
  return fmt::format("waiting for messages, in {} against {}",
                     counted(slower.exchanges, "exchange"), faster.exchanges);
}

std::string cause_of_computing(const Choice& slower, const Choice& faster) {
  if (slower.halo == faster.halo) return "computing the same cells";
  return slower.halo > faster.halo
             ? "computing, as its wider halo repeats more of the neighbours' work"
             : "computing, as its narrower halo makes more passes over memory";
}

// The input's own choice, or else the other of two.
const ComparedRow* rival_of(const ComparedRow& recommended, const Comparison& comparison) {
  const ComparedRow* own = comparison.own_choice();
  if (own != nullptr && own != &recommended) return own;
  const std::vector<ComparedRow>& rows = comparison.rows;
  if (rows.size() != 2) return nullptr;
  return &recommended == &rows.front() ? &rows.back() : &rows.front();
}

}  // namespace

std::optional<Loss> main_loss(const ComparedRow& slower, const ComparedRow& faster) {
  if (!slower.measured) return std::nullopt;
  const Measurement& slow = *slower.measured;
  const Measurement& fast = *faster.measured;
  const Estimate ratio = paired_ratio(slow.rounds(), fast.rounds());
  if (ratio.samples < fewest_trusted_samples || !surely_slower(ratio)) return std::nullopt;

  const auto extra = [&](double Shares::*activity) {
    const auto seconds = [activity](const Sample& sample) { return sample.seconds.*activity; };
    return paired_difference(slow.rounds(seconds), fast.rounds(seconds));
  };
  const Estimate waiting = extra(&Shares::wait);
  const double slow_seconds = slow.trial.slowest.median;
  const double extra_idling = (idle_share(slow) - idle_share(fast) / ratio.median) * slow_seconds;
  const std::string imbalance = fmt::format(
      "waiting for a rank that computes {:.2f} times as long as the mean", slow.imbalance);
  using Part = std::pair<std::string, Estimate>;
  const auto [cause, seconds] = std::max(
      {Part{extra_idling > waiting.median / 2 ? imbalance : cause_of_waiting(slow, fast), waiting},
       Part{"packing and unpacking messages", extra(&Shares::pack)},
       Part{"in reductions", extra(&Shares::reduce)},
       Part{cause_of_computing(slower.choice, faster.choice), extra(&Shares::compute)}},
      [](const Part& a, const Part& b) { return a.second.median < b.second.median; });
  if (seconds.low <= 0) return std::nullopt;
  return Loss{cause, seconds.median * slow.per_iteration.median / slow_seconds};
}

CompareVerdict verdict_on(const Comparison& comparison) {
  CompareVerdict verdict;
  verdict.recommended = comparison.recommended();
  if (verdict.recommended == nullptr) return verdict;
  verdict.own = comparison.own_choice();
  verdict.rival = rival_of(*verdict.recommended, comparison);
  for (const ComparedRow& row : comparison.rows) {
    if (&row == verdict.recommended || !row.is_safe_and_right()) continue;
    if (!surely_slower(row.measured->ratio_to_best) &&
        !comparison.loses_bare_exchange(row, *verdict.recommended))
      verdict.tied.push_back(&row);
  }
  return verdict;
}

}  // namespace halolab::app
