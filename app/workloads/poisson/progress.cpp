#include "workloads/poisson/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

namespace halolab::app {
namespace {

constexpr const char* erase_line = "\r\033[K";

// If the residual goes on falling as it did over the later half of its history.
double iterations_left(const Progress& progress) {
  const auto limit = static_cast<double>(progress.max_iterations - progress.iterations);
  const Check& last = progress.history.back();
  const Check& middle = progress.history[(progress.history.size() - 1) / 2];
  if (progress.target <= 0 || last.residual >= middle.residual) return limit;
  const double fall = std::log(middle.residual / last.residual) /
                      static_cast<double>(last.iteration - middle.iteration);
  return std::min(limit, std::max(0.0, std::log(last.residual / progress.target) / fall));
}

std::string rough_duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.3g} h", seconds / 3600);
}

}  // namespace

ProgressLine::ProgressLine(const Job& job)
    : job_(job), on_terminal_(isatty(STDERR_FILENO) != 0), interval_(on_terminal_ ? 0.2 : 1.0) {}

ProgressLine::~ProgressLine() {
  if (drawn_) std::fputs(erase_line, stderr);
}

void ProgressLine::update(const Progress& progress) {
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

}  // namespace halolab::app
