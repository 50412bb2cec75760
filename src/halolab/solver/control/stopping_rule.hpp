#pragma once

#include <functional>
#include <optional>

#include "halolab/solver/methods/iteration.hpp"
#include "halolab/solver/model/outcome.hpp"

namespace halolab {

// Decides from the iterates, and from nothing that depends on ranks or time, when a solve is over.
class StoppingRule {
 public:
  // What can be known besides the check. Each function costs a pass over the grid or two.
  struct Evidence {
    std::function<double()> floor;          // the residual that rounding the system's u can leave
    std::function<double()> excess;         // how many times too large the errors may be for goal()
    std::function<double()> proven_excess;  // the same by the bounds alone, without an estimate
    int refinements;
    double assess_below;  // as the last verdict to have one said; at first, infinity
  };

  enum class Remedy { none, lower_omega, refine, refine_and_restart };

  struct Verdict {
    std::optional<Status> status{};  // empty to go on
    bool stalled = false;
    Remedy remedy = Remedy::none;
    // The errors fall with the residual, and are not worth bounding again until it is below this.
    std::optional<double> assess_below{};
  };

  // `first` is the check of the initial guess, which may be known to be the answer.
  StoppingRule(const SolverOptions& options, const IterationLimits& limits, double scale,
               const Check& first, bool starts_from_answer);

  double target() const { return target_; }  // for the largest residual
  // A guess may meet the tolerance and still lack all of a small change, such as one time step.
  double target_from_guess() const { return target_from_guess_; }
  double goal() const { return goal_; }  // for the accuracy
  bool meets_absolute_tolerance(const Check& check) const;

  // Whether judge() could do anything but let the solve go on, before its limit. If not, the check
  // need not be exact. The two numbers are as in the evidence.
  bool needs_true_residual(const Check& check, int refinements, double assess_below) const;
  Verdict judge(const Check& check, const Evidence& evidence) const;
  void remember(const Check& check);

 private:
  bool is_small(const Check& check, int refinements) const;
  bool has_stalled(const Check& check) const;
  Verdict judge_progress(const Check& check, const Evidence& evidence, bool assessed) const;

  IterationLimits limits_;
  bool fixed_count_;
  double absolute_tolerance_;
  double target_;
  double target_from_guess_;
  double goal_;
  double runaway_;
  std::optional<Check> best_;
};

}  // namespace halolab
