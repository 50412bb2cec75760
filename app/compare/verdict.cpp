#include "compare/verdict.hpp"

#include <algorithm>

#include "halolab/error.hpp"
#include "halolab/input/layout.hpp"

namespace halolab {
namespace {

// The time that a rank of mean speed has to wait for the slowest, as a share of all.
double idle_share(const Measurement& row) {
  return (row.imbalance - 1) * (row.shares.compute + row.shares.delay);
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

// The faster row's time is taken from their ratio, since its own may be of other rounds.
Loss main_loss(const ComparedRow& slower, const ComparedRow& faster) {
  const Measurement& slow = *slower.measured;
  const Measurement& fast = *faster.measured;
  const double slow_seconds = slow.per_iteration.median;
  const double fast_seconds = slow_seconds / paired_ratio(slow.rounds, fast.rounds).median;
  const auto extra = [&](double Shares::*activity) {
    return slow.shares.*activity * slow_seconds - fast.shares.*activity * fast_seconds;
  };
  const double waiting = extra(&Shares::wait);
  const bool for_a_slow_rank =
      idle_share(slow) * slow_seconds - idle_share(fast) * fast_seconds > waiting / 2;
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
      const bool same_place = row.measured->place <= verdict.best->measured->place;
      if (same_place && is_safe(row.choice.mode)) verdict.tied.push_back(&row);
    } else if (verdict.beaten == nullptr || verdict.beaten != verdict.own) {
      verdict.beaten = &row;
    }
  }
  return verdict;
}

}  // namespace halolab
