#pragma once

#include <cstdint>
#include <optional>

#include "halolab/measure/clock.hpp"
#include "halolab/solver/solver.hpp"
#include "job/job.hpp"

namespace halolab::app {

// On a terminal, one line that rewrites itself. In a log, plain lines that grow rarer.
class ProgressLine {
 public:
  explicit ProgressLine(const Job& job);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void update(const Progress& progress);

 private:
  const Job& job_;
  bool on_terminal_;
  bool drawn_ = false;
  double interval_;
  Stopwatch since_last_;
  std::optional<std::int64_t> last_iterations_;
};

}  // namespace halolab::app
