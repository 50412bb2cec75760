#include "halolab/solver/control/driver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace halolab {
namespace {

// Round-off that leaves an answer worse than this deserves a warning.
constexpr double tolerable_roundoff = 1e-4;

// Over the round-off floor. Above that, a recurrence has the true residual's first digits.
constexpr double drift_headroom = 100;

bool is_finished(Status status) {
  return status == Status::converged || status == Status::roundoff || status == Status::completed;
}

// If it goes on as it last did.
bool next_falls_below(const std::vector<Check>& history, double residual) {
  if (history.size() < 2) return false;
  const double last = history.back().residual;
  return last * (last / history[history.size() - 2].residual) < residual;
}

}  // namespace

Driver::Driver(Level& level, System& system, Pockets& pockets, Refinement& refinement,
               Iteration& method, const MethodSpec& spec, const SolverOptions& options)
    : level_(level),
      system_(system),
      pockets_(pockets),
      refinement_(refinement),
      method_(method),
      options_(options),
      limits_(method.limits()),
      check_every_(options.check_every.value_or(spec.check_every)) {
  limits_.max_iterations = options.max_iterations.value_or(limits_.max_iterations);
}

void Driver::start(std::int64_t iterations) {
  method_.reset();
  refinement_.reset();
  iterations_ = iterations;
  history_.clear();
  assess_below_ = INFINITY;
  drift_floor_.reset();
  bounds_.reset();
  correction_.reset();
}

// A last check at an iteration limit is one that an unbroken solve would not have made yet, so the
// history loses the check at the saved iteration, and run() makes it again if it is due.
void Driver::restore(const SolverState& state) {
  start(state.iterations);
  refinement_.restore(state);
  method_.restore(state);
  assess_below_ = state.number_or("assess_below", assess_below_);
  if (state.numbers.contains("drift_floor")) drift_floor_ = state.numbers.at("drift_floor");
  history_ = state.history;
  if (!history_.empty() && history_.back().iteration == iterations_) history_.pop_back();
}

SolverState Driver::state() const {
  SolverState state{iterations_, history_, {}, {}};
  method_.save(state);
  refinement_.save(state);
  if (std::isfinite(assess_below_)) state.numbers["assess_below"] = assess_below_;
  if (drift_floor_) state.numbers["drift_floor"] = *drift_floor_;
  return state;
}

System Driver::checked_system() const {
  System checked = system_;
  checked.u_is_zero = refinement_.active() && answer_.data() == refinement_.base().data();
  return checked;
}

void Driver::record(const mpi::Located& residual) {
  const mpi::Located peak = level_.comm().max_location(residual, level_.geometry().box().cells());
  const int nx = level_.geometry().x.cells;
  history_.push_back({iterations_, peak.value, static_cast<int>(peak.index % nx),
                      static_cast<int>(peak.index / nx)});
  integral_.reset();
  bounds_.reset();
  correction_.reset();
}

void Driver::check_again(const mpi::Located& residual) {
  history_.pop_back();
  record(residual);
}

// Only the true residual can end a solve or change its course. A check at the limit must leave no
// trace, since an unbroken solve may not make it.
void Driver::check(const StoppingRule& rule) {
  const std::optional<mpi::Located> own =
      iterations_ < limits_.max_iterations ? method_.measure_by_recurrence() : std::nullopt;
  if (!own) return record(method_.measure());
  record(*own);
  if (!drift_floor_) drift_floor_ = roundoff_floor(level_, system_);
  const Check& last = history_.back();
  if (last.residual > drift_headroom * *drift_floor_ &&
      !rule.needs_true_residual(last, refinement_.steps(), assess_below_)) {
    return;
  }
  const ResidualNorms norms =
      residual_norms(level_, system_, std::max(last.residual, *drift_floor_));
  check_again(norms.largest);
  integral_ = norms.integral;
}

const ErrorBounds& Driver::bounds(const ErrorGauge& gauge, double goal) {
  if (bounds_) return *bounds_;
  const double largest = history_.back().residual;
  bounds_ = gauge.quick(largest);
  if (bounds_->accuracy().worst() > goal) {
    bounds_ = gauge.thorough(
        largest, integral_ ? *integral_ : residual_norms(level_, system_, largest).integral);
  }
  return *bounds_;
}

ErrorBounds Driver::sharpest_bounds(const ErrorGauge& gauge, double goal) {
  const ErrorBounds& proven = bounds(gauge, goal);
  if (proven.u.relative() <= goal || !method_.can_estimate_error()) return proven;
  if (!correction_) correction_ = method_.largest_correction(history_.back().residual);
  return proven.sharpened(*correction_);
}

// An estimate costs a cycle, so it waits until the flows are accurate.
double Driver::excess(const ErrorGauge& gauge, double goal) {
  const double of_flows = bounds(gauge, goal).flow.excess_over(goal);
  if (of_flows > 1 && method_.can_estimate_error()) return of_flows;
  return sharpest_bounds(gauge, goal).excess_over(goal);
}

StoppingRule::Verdict Driver::judge(const StoppingRule& rule, const ErrorGauge& gauge) {
  const StoppingRule::Evidence evidence{
      .floor = [&] { return roundoff_floor(level_, system_); },
      .excess = [&] { return excess(gauge, rule.goal()); },
      .proven_excess = [&] { return bounds(gauge, rule.goal()).excess_over(rule.goal()); },
      .refinements = refinement_.steps(),
      .assess_below = assess_below_};
  const StoppingRule::Verdict verdict = rule.judge(history_.back(), evidence);
  if (!pockets_.have_null_space() || !verdict.status || !is_finished(*verdict.status)) {
    return verdict;
  }
  // Removing the mean rounds u afresh, so the verdict has to hold for the new u too.
  pockets_.centre(system_.u);
  check_again(method_.measure());
  return rule.judge(history_.back(), evidence);
}

// To the next check, pause or limit. The verdict is acted on only here, so that a solve that was
// saved at its check comes to the same verdict again.
void Driver::advance(const StoppingRule::Verdict& verdict) {
  using Remedy = StoppingRule::Remedy;
  if (verdict.stalled) method_.on_stall(history_.back().residual);
  if (verdict.remedy == Remedy::lower_omega) method_.lower_omega();
  if (verdict.remedy == Remedy::refine || verdict.remedy == Remedy::refine_and_restart) {
    refinement_.step();
    drift_floor_.reset();
    verdict.remedy == Remedy::refine ? method_.on_refinement() : method_.reset();
  }
  assess_below_ = verdict.assess_below.value_or(assess_below_);
  const auto until_multiple = [&](std::int64_t step) { return step - iterations_ % step; };
  const std::int64_t count =
      std::min({until_multiple(check_every_), until_multiple(limits_.pause_every),
                limits_.max_iterations - iterations_});
  method_.advance(iterations_, static_cast<int>(count));
  iterations_ += count;
}

// Makes the iterate into an answer: one field, without a mean if the problem is singular.
Status Driver::settle(Status status, const StoppingRule& rule) {
  answer_ = system_.u;
  if (is_finished(status) && refinement_.active()) {
    refinement_.step();
    answer_ = refinement_.base();
    check_again(largest_residual(level_, checked_system()));
    if (status == Status::completed) return status;
    return history_.back().residual <= rule.target() ? Status::converged : Status::roundoff;
  }
  if (!is_finished(status) && (pockets_.have_null_space() || refinement_.active())) {
    answer_ = system_.spare;  // the solve may yet go on from its own fields
    refinement_.store_answer(answer_);
  }
  return status;
}

Outcome Driver::run(double scale, const ErrorGauge& gauge, const Observer& observer) {
  const bool is_fresh = history_.empty();
  if (is_fresh) record(method_.measure());
  StoppingRule rule(options_, limits_, scale, history_.front(), gauge.knows_answer());
  const auto check_if_due = [&] {
    const bool due = iterations_ % check_every_ == 0 || iterations_ >= limits_.max_iterations;
    if (due) check(rule);
    return due;
  };
  if (!is_fresh) {
    for (const Check& earlier : history_) rule.remember(earlier);
  }
  bool checked = is_fresh || check_if_due();

  StoppingRule::Verdict verdict;
  while (!(checked && (verdict = judge(rule, gauge)).status)) {
    if (checked) rule.remember(history_.back());
    const Progress progress{iterations_, limits_.max_iterations,
                            std::min({rule.target(), rule.target_from_guess(), assess_below_}),
                            history_};
    if (observer && !observer(progress)) break;
    if (next_falls_below(history_, verdict.assess_below.value_or(progress.target)))
      method_.expect_end();
    advance(std::exchange(verdict, {}));
    checked = check_if_due();
  }

  Outcome outcome;
  Status status = verdict.status.value_or(Status::interrupted);
  if (status == Status::completed) {
    outcome.accuracy = gauge.quick(history_.back().residual).accuracy();
  } else if (verdict.status && status != Status::diverged) {
    outcome.accuracy = sharpest_bounds(gauge, rule.goal()).accuracy();
  }
  const bool falls_short = (status == Status::converged || status == Status::roundoff) &&
                           !rule.meets_absolute_tolerance(history_.back()) &&
                           outcome.accuracy.worst() > std::max(rule.goal(), tolerable_roundoff);
  // Where the error is more than rounding explains, the method has failed, and not the precision.
  if (falls_short && excess(gauge, rule.goal()) > 1) status = Status::not_converged;
  outcome.status = settle(status, rule);
  outcome.spoilt_by_roundoff = falls_short && outcome.solved();
  outcome.iterations = iterations_;
  outcome.history = history_;
  outcome.scale = scale;
  finish_kernels();
  return outcome;
}

}  // namespace halolab
