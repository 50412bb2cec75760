#include "halolab/study/compare_verdict.hpp"

#include <algorithm>

#include "halolab/error.hpp"
#include "halolab/input/layout.hpp"

namespace halolab {
namespace {

double seconds_of(const ComparedRow& row, double Shares::*activity) {
  return row.measured->shares.*activity * row.measured->per_iteration.median;
}

// The time that a rank of mean speed has to wait for the slowest.
double idle_seconds(const ComparedRow& row) {
  return (row.measured->imbalance - 1) *
         (seconds_of(row, &Shares::compute) + seconds_of(row, &Shares::delay));
}

Cause cause_of_computing(const Choice& slower, const Choice& faster) {
  if (slower.halo == faster.halo) return Cause::computing;
  return slower.halo > faster.halo ? Cause::redundant_work : Cause::memory_traffic;
}

const ComparedRow* own_row(const Comparison& comparison, const Config& input) {
  Choice own{.mode = input.exchange.options.mode,
             .decomposition = {},
             .packing = input.exchange.options.packing};
  try {
    own.decomposition = decompose(input, comparison.rows.front().choice.decomposition.ranks(),
                                  comparison.hosts.nodes);
  } catch (const Error&) {
    return nullptr;  // with --tiles, the input's own need not fit this job
  }
  own.halo = chosen_halo(input, own.decomposition);
  const ComparedRow* as_run = comparison.find(own);
  if (as_run != nullptr || input.decomposition.halo) return as_run;
  own.halo = 1;
  return comparison.find(own);
}

}  // namespace

Loss main_loss(const ComparedRow& slower, const ComparedRow& faster) {
  const auto extra = [&](double Shares::*activity) {
    return seconds_of(slower, activity) - seconds_of(faster, activity);
  };
  const double waiting = extra(&Shares::wait);
  const bool for_a_slow_rank = idle_seconds(slower) - idle_seconds(faster) > waiting / 2;
  return std::max(
      {Loss{for_a_slow_rank ? Cause::imbalance : Cause::waiting, waiting},
       Loss{Cause::packing, extra(&Shares::pack)}, Loss{Cause::reductions, extra(&Shares::reduce)},
       Loss{cause_of_computing(slower.choice, faster.choice), extra(&Shares::compute)}},
      [](const Loss& a, const Loss& b) { return a.seconds < b.seconds; });
}

CompareVerdict verdict_on(const Comparison& comparison, const Config& input) {
  CompareVerdict verdict;
  verdict.best = comparison.recommended();
  if (verdict.best == nullptr) return verdict;
  verdict.own = own_row(comparison, input);
  for (const ComparedRow& row : comparison.rows) {
    if (!row.measured || &row == verdict.best) continue;
    if (!surely_slower(row.measured->ratio_to_best)) {
      if (is_safe(row.choice.mode)) verdict.tied.push_back(&row);
    } else if (verdict.beaten == nullptr || verdict.beaten != verdict.own) {
      verdict.beaten = &row;
    }
  }
  return verdict;
}

}  // namespace halolab
