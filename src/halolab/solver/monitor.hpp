#pragma once

#include <functional>
#include <optional>

#include "halolab/solver/methods/iteration.hpp"
#include "halolab/solver/outcome.hpp"

namespace halolab {

// Decides from the residuals, and from nothing that depends on ranks or time, when a solve is over.
class Monitor {
 public:
  struct Verdict {
    std::optional<Status> status;  // empty to go on
    bool stalled = false;
    bool needs_calming = false;
  };

  // `first` is the check of the initial guess.
  Monitor(const SolverOptions& options, const Pace& pace, double scale, const Check& first);

  double target() const { return target_; }
  // `floor()` gives the round-off level of the current u, and costs a pass over it.
  Verdict judge(const Check& check, const std::function<double()>& floor) const;
  void remember(const Check& check);

 private:
  Pace pace_;
  bool fixed_count_;
  double target_;
  double runaway_;
  std::optional<Check> best_;
};

}  // namespace halolab
