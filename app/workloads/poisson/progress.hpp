#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <optional>

#include "halolab/measure/clock.hpp"
#include "halolab/solver/model/state.hpp"
#include "job/job.hpp"

namespace halolab::app {

// On a terminal, one line that rewrites itself. In a log, plain lines that grow rarer.
class ProgressLine {
 public:
  explicit ProgressLine(const Job& job) : job_(job) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (drawn_) std::fputs(erase_line, stderr);
  }

  void update(const Progress& progress) {
    if (!job_.is_root() || job_.quiet() || progress.history.empty()) return;
    if (last_iterations_) {
      if (since_last_.seconds() < interval_ || progress.iterations == *last_iterations_) return;
      const double rate =
          static_cast<double>(progress.iterations - *last_iterations_) / since_last_.seconds();
      const std::string line = fmt::format(
          "iteration {}  residual {:.2e}  {:.4g} iterations/s  about {} left", progress.iterations,
          progress.history.back().residual, rate, rough_duration(iterations_left(progress) / rate));
      if (on_terminal_) {
        std::fputs((erase_line + line).c_str(), stderr);
        drawn_ = true;
      } else {
        job_.note(line);
        interval_ = std::min(1.5 * interval_, 60.0);
      }
    }
    last_iterations_ = progress.iterations;
    since_last_ = {};
  }

 private:
  static constexpr const char* erase_line = "\r\033[K";

  // If the residual goes on falling as it did over the later half of its history.
  static double iterations_left(const Progress& progress) {
    const auto limit = static_cast<double>(progress.max_iterations - progress.iterations);
    const Check& last = progress.history.back();
    const Check& middle = progress.history[(progress.history.size() - 1) / 2];
    if (progress.target <= 0 || last.residual >= middle.residual) return limit;
    const double fall = std::log(middle.residual / last.residual) /
                        static_cast<double>(last.iteration - middle.iteration);
    return std::min(limit, std::max(0.0, std::log(last.residual / progress.target) / fall));
  }

  static std::string rough_duration(double seconds) {
    if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
    if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
    return fmt::format("{:.3g} h", seconds / 3600);
  }

  const Job& job_;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool drawn_ = false;
  double interval_ = on_terminal_ ? 0.2 : 1.0;
  Stopwatch since_last_;
  std::optional<std::int64_t> last_iterations_;
};

}  // namespace halolab::app
