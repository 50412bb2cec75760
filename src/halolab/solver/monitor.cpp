#include "halolab/solver/monitor.hpp"

#include <algorithm>
#include <cmath>

namespace halolab {

Monitor::Monitor(const SolverOptions& options, const Pace& pace, double scale, const Check& first)
    : pace_(pace),
      fixed_count_(options.tolerance == 0 && options.absolute_tolerance == 0),
      target_(std::max(options.tolerance * scale, options.absolute_tolerance)),
      runaway_(1e20 * std::max(first.residual, scale)) {}

Monitor::Verdict Monitor::judge(const Check& check, const std::function<double()>& floor) const {
  const bool at_limit = check.iteration >= pace_.max_iterations;
  if (!std::isfinite(check.residual)) return {Status::diverged};
  if (fixed_count_) return at_limit ? Verdict{Status::completed} : Verdict{};
  if (check.residual <= target_) return {Status::converged};
  if (check.residual > runaway_) return {Status::diverged};

  Verdict verdict;
  if (best_ && check.residual >= pace_.must_fall_to * best_->residual) {
    const std::int64_t stuck_for =
        check.residual < best_->residual ? 0 : check.iteration - best_->iteration;
    const double roundoff = floor();
    if (check.residual <= roundoff && stuck_for >= pace_.roundoff_after) return {Status::roundoff};
    verdict.stalled = true;
    verdict.needs_calming = stuck_for >= pace_.calm_after && check.residual <= 1e4 * roundoff;
    if (stuck_for >= pace_.patience) verdict.status = Status::not_converged;
  }
  if (at_limit) verdict.status = Status::not_converged;
  return verdict;
}

void Monitor::remember(const Check& check) {
  if (!best_ || check.residual < best_->residual) best_ = check;
}

}  // namespace halolab
