#include "halolab/solver/driver.hpp"

#include <algorithm>

#include "halolab/field/statistics.hpp"

namespace halolab {

Driver::Driver(Level& level, System& system, Iteration& method, const SolverOptions& options)
    : level_(level),
      system_(system),
      method_(method),
      options_(options),
      pace_(method.pace()),
      max_location_(level.geometry().box().cells()) {
  pace_.max_iterations = options.max_iterations.value_or(pace_.max_iterations);
  pace_.check_every = options.check_every.value_or(pace_.check_every);
}

void Driver::start() {
  method_.reset();
  iterations_ = 0;
  history_.clear();
  uncentred_.reset();
}

// A last check at an iteration limit is one that an unbroken solve would not have made yet, so the
// history loses the check at the saved iteration, and run() makes it again if it is due.
void Driver::restore(const SolverState& state) {
  start();
  copy(state.fields.at("u"), system_.u, level_.tile());
  system_.u_is_zero = false;
  method_.restore(state);
  iterations_ = state.iterations;
  history_ = state.history;
  if (!history_.empty() && history_.back().iteration == iterations_) history_.pop_back();
}

SolverState Driver::state() const {
  SolverState state{iterations_, history_, {}, {{"u", uncentred_.value_or(system_.u)}}};
  method_.save(state);
  return state;
}

Check Driver::check() {
  const mpi::Located peak = max_location_(level_.comm(), method_.measure());
  const int nx = level_.geometry().x.cells;
  return {iterations_, peak.value, static_cast<int>(peak.index % nx),
          static_cast<int>(peak.index / nx)};
}

// Judges the last check, and acts on the verdict.
std::optional<Status> Driver::conclude(Monitor& monitor) {
  const auto floor = [&] { return roundoff_floor(level_, system_); };
  Monitor::Verdict verdict = monitor.judge(history_.back(), floor);
  if (verdict.status && verdict.status != Status::diverged && level_.geometry().singular()) {
    // Removing the mean rounds u afresh, so the verdict has to hold for the new u too.
    copy(system_.u, system_.spare, level_.tile());
    remove_mean(level_.comm(), system_.u, system_.u);
    history_.back() = check();
    verdict = monitor.judge(history_.back(), floor);
    if (verdict.status == Status::not_converged) uncentred_ = system_.spare;
  }
  if (verdict.status) return verdict.status;
  if (verdict.stalled) method_.on_stall(history_.back().residual);
  if (verdict.needs_calming) method_.calm();
  monitor.remember(history_.back());
  return std::nullopt;
}

// To the next check, pause or limit.
void Driver::advance() {
  const auto until_multiple = [&](std::int64_t step) { return step - iterations_ % step; };
  const std::int64_t count =
      std::min({until_multiple(pace_.check_every), until_multiple(pace_.pause_every),
                pace_.max_iterations - iterations_});
  method_.advance(iterations_, static_cast<int>(count));
  iterations_ += count;
}

Outcome Driver::run(std::optional<double> scale, const Observer& observer) {
  const auto check_if_due = [&] {
    const bool due = history_.empty() || iterations_ % pace_.check_every == 0 ||
                     iterations_ >= pace_.max_iterations;
    if (due) history_.push_back(check());
    return due;
  };
  bool checked = check_if_due();
  Outcome outcome;
  outcome.scale = scale.value_or(history_.front().residual);
  Monitor monitor(options_, pace_, outcome.scale, history_.front());
  std::for_each(history_.begin(), history_.end() - (checked ? 1 : 0),
                [&](const Check& earlier) { monitor.remember(earlier); });

  std::optional<Status> status;
  while (!(checked && (status = conclude(monitor)))) {
    if (observer && !observer({iterations_, pace_.max_iterations, monitor.target(), history_}))
      break;
    advance();
    checked = check_if_due();
  }
  finish_kernels();
  outcome.status = status.value_or(Status::interrupted);
  outcome.iterations = iterations_;
  outcome.history = history_;
  return outcome;
}

}  // namespace halolab
