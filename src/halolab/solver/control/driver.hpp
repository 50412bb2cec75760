#pragma once

#include <optional>

#include "halolab/solver/control/error_bounds.hpp"
#include "halolab/solver/control/stopping_rule.hpp"
#include "halolab/solver/methods/iteration.hpp"
#include "halolab/solver/methods/method_spec.hpp"

namespace halolab {

// Takes a method through a solve: iterate, check, and let the observer stop it.
class Driver {
 public:
  Driver(Level& level, System& system, Pockets& pockets, Refinement& refinement, Iteration& method,
         const MethodSpec& spec, const SolverOptions& options);

  // Each of these gets ready to run: from the system's u, or from a saved state.
  void start(std::int64_t iterations = 0);
  void restore(const SolverState& state);

  Outcome run(double scale, const ErrorGauge& gauge, const Observer& observer);
  SolverState state() const;

  // Of the last run.
  const Field& answer() const { return answer_; }
  // A system whose residual is that of the last check.
  System checked_system() const;

 private:
  void record(const mpi::Located& residual);
  void check_again(const mpi::Located& residual);
  void check(const StoppingRule& rule);
  const ErrorBounds& bounds(const ErrorGauge& gauge, double goal);
  ErrorBounds sharpest_bounds(const ErrorGauge& gauge, double goal);
  double excess(const ErrorGauge& gauge, double goal);
  StoppingRule::Verdict judge(const StoppingRule& rule, const ErrorGauge& gauge);
  void advance(const StoppingRule::Verdict& verdict);
  Status settle(Status status, const StoppingRule& rule);

  Level& level_;
  System& system_;
  Pockets& pockets_;
  Refinement& refinement_;
  Iteration& method_;
  SolverOptions options_;
  IterationLimits limits_;
  std::int64_t check_every_;
  std::int64_t iterations_ = 0;
  std::vector<Check> history_;
  // Of the last check, once something has asked for them.
  std::optional<double> integral_;  // of |r|
  std::optional<ErrorBounds> bounds_;
  std::optional<double> correction_;
  double assess_below_ = 0.0;
  // The round-off floor, near which a residual that is updated by recurrence drifts from the true
  // one. It is found when first needed, and again after each refinement.
  std::optional<double> drift_floor_;
  Field answer_;
};

}  // namespace halolab
