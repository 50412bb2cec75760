#include "halolab/solver/control/stopping_rule.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace halolab {
namespace {

// Rounding the couplings moves the answer by about as much.
constexpr double best_accuracy = 1e-13;
// Of the residual of the first guess.
constexpr double least_reduction = 1e-3;
// Two doubles a cell are full after two steps. The rest are for errors that a method finds late.
constexpr int most_refinements = 16;
// Refining this far above the floor barely changes the residual, and so does not upset CG.
constexpr double refinement_headroom = 1e6;

using Remedy = StoppingRule::Remedy;

// For errors that are still too large. They fall with the residual, which tells how far that must
// go, and whether one double a cell will do: a typical residual is well below the floor.
void plan_for_accuracy(double residual, double floor, bool at_floor, double errors_outpace_by,
                       const StoppingRule::Evidence& evidence, StoppingRule::Verdict& verdict) {
  const double needed = residual / evidence.excess();
  verdict.assess_below = std::max(errors_outpace_by * needed, residual / 1e3);
  if (evidence.refinements >= most_refinements) return;
  if (at_floor) {
    verdict.remedy = Remedy::refine_and_restart;
  } else if (needed < floor / 32) {
    // A step rounds b for good, where no estimate sees it. That must stay harmless.
    const double harmless = 1e-4 * residual / evidence.proven_excess();
    const double refine_below = std::min(refinement_headroom * floor, harmless / DBL_EPSILON);
    if (residual <= refine_below) {
      verdict.remedy = Remedy::refine;
    } else {
      verdict.assess_below = std::max(*verdict.assess_below, refine_below);
    }
  }
}

}  // namespace

StoppingRule::StoppingRule(const SolverOptions& options, const IterationLimits& limits,
                           double scale, const Check& first, bool starts_from_answer)
    : limits_(limits),
      fixed_count_(has_fixed_count(options)),
      absolute_tolerance_(options.absolute_tolerance),
      target_(std::max(options.tolerance * scale, options.absolute_tolerance)),
      target_from_guess_(starts_from_answer
                             ? INFINITY
                             : std::max(least_reduction, options.tolerance) * first.residual),
      goal_(std::max(100 * options.tolerance, best_accuracy)),
      runaway_(1e20 * std::max(first.residual, scale)) {}

bool StoppingRule::meets_absolute_tolerance(const Check& check) const {
  return absolute_tolerance_ > 0 && check.residual <= absolute_tolerance_;
}

// After a refinement, only the answer's accuracy is open: its rounding will set its residual.
bool StoppingRule::is_small(const Check& check, int refinements) const {
  return check.residual <= target_ || refinements > 0;
}

bool StoppingRule::has_stalled(const Check& check) const {
  return best_ && check.residual >= limits_.must_fall_to * best_->residual;
}

bool StoppingRule::needs_true_residual(const Check& check, int refinements,
                                       double assess_below) const {
  if (!(check.residual <= runaway_)) return true;
  if (fixed_count_) return false;
  return meets_absolute_tolerance(check) || has_stalled(check) ||
         (is_small(check, refinements) && check.residual <= assess_below);
}

StoppingRule::Verdict StoppingRule::judge(const Check& check, const Evidence& evidence) const {
  const bool at_limit = check.iteration >= limits_.max_iterations;
  if (!std::isfinite(check.residual)) return {Status::diverged};
  if (fixed_count_) return at_limit ? Verdict{Status::completed} : Verdict{};

  if (meets_absolute_tolerance(check)) return {Status::converged};
  const bool assessed = is_small(check, evidence.refinements) &&
                        (check.residual <= evidence.assess_below || at_limit);
  const bool improves_on_guess =
      check.residual <= target_from_guess_ || (at_limit && check.residual <= evidence.floor());
  if (assessed && improves_on_guess && evidence.excess() <= 1) return {Status::converged};
  if (check.residual > runaway_) return {Status::diverged};

  Verdict verdict = judge_progress(check, evidence, assessed);
  if (at_limit && !verdict.status) verdict.status = Status::not_converged;
  return verdict;
}

StoppingRule::Verdict StoppingRule::judge_progress(const Check& check, const Evidence& evidence,
                                                   bool assessed) const {
  const double residual = check.residual;
  Verdict verdict{.stalled = has_stalled(check)};
  if (!assessed && !verdict.stalled) return verdict;

  const double floor = evidence.floor();
  const bool at_floor = verdict.stalled && residual <= floor;
  const bool near_floor = residual <= std::min(refinement_headroom * floor, evidence.assess_below);
  if ((assessed || at_floor || near_floor) && evidence.excess() > 1) {
    plan_for_accuracy(residual, floor, at_floor, limits_.errors_outpace_by, evidence, verdict);
  }
  if (verdict.remedy != Remedy::none || !verdict.stalled) return verdict;

  const std::int64_t stuck_for =
      residual < best_->residual ? 0 : check.iteration - best_->iteration;
  if (at_floor && stuck_for >= limits_.roundoff_after) {
    return {residual <= target_ ? Status::converged : Status::roundoff};
  }
  if (stuck_for >= limits_.patience) return {Status::not_converged};
  if (stuck_for >= limits_.lower_omega_after && residual <= 1e4 * floor)
    verdict.remedy = Remedy::lower_omega;
  return verdict;
}

void StoppingRule::remember(const Check& check) {
  if (!best_ || check.residual < best_->residual) best_ = check;
}

}  // namespace halolab
