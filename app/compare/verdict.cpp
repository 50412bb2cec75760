#include <algorithm>

#include "compare/compare.hpp"
#include "halolab/error.hpp"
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

const ComparedRow* own_row(const Comparison& comparison, const Workload& workload) {
  const Config& input = workload.config();
  Distribution own{{}, 1, input.exchange.options};
  try {
    own.decomposition = decompose(input, comparison.rows.front().choice.decomposition.ranks(),
                                  comparison.hosts.nodes);
  } catch (const Error&) {
    return nullptr;  // with --tiles, the input's own need not fit this job
  }
  own.halo = workload.halo(own.decomposition, own.exchange.mode, input.decomposition.halo);
  const ComparedRow* as_run = comparison.find(Choice::of(workload, own));
  if (as_run != nullptr || input.decomposition.halo) return as_run;
  own.halo = workload.halo(own.decomposition, own.exchange.mode, 1);
  return comparison.find(Choice::of(workload, own));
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
  const std::string imbalance = fmt::format(
      "waiting for a rank that computes {:.2f} times as long as the mean", slow.imbalance);
  return std::max({Loss{for_a_slow_rank ? imbalance : cause_of_waiting(slow, fast), waiting},
                   Loss{"packing and unpacking messages", extra(&Shares::pack)},
                   Loss{"in reductions", extra(&Shares::reduce)},
                   Loss{cause_of_computing(slower.choice, faster.choice), extra(&Shares::compute)}},
                  [](const Loss& a, const Loss& b) { return a.seconds < b.seconds; });
}

CompareVerdict verdict_on(const Comparison& comparison, const Workload& workload) {
  CompareVerdict verdict;
  verdict.best = comparison.recommended();
  if (verdict.best == nullptr) return verdict;
  verdict.own = own_row(comparison, workload);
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

}  // namespace halolab::app
