#include "compare/trial_log.hpp"

#include <fmt/core.h>

#include "job/text.hpp"

namespace halolab::app {

TrialLog::TrialLog(const Job& job, std::size_t rows) : job_(job) {
  job.note(fmt::format("Timing {}.", counted(static_cast<std::int64_t>(rows), "row")));
  if (!job.is_root()) return;
  constexpr double long_trial = 4.0;
  stall_timer_.emplace(
      long_trial, [this] { return trials_begun(); },
      [this](double seconds) { tell_of_long_trial(seconds); });
}

void TrialLog::begin(std::string_view stage, const Choice& choice) {
  const std::lock_guard lock(mutex_);
  ++trials_;
  current_ = fmt::format("{}: {}", stage, choice_text(choice));
  if (note_timer_.is_due()) job_.note(current_);
}

std::uint64_t TrialLog::trials_begun() {
  const std::lock_guard lock(mutex_);
  return trials_;
}

void TrialLog::tell_of_long_trial(double seconds) {
  const std::lock_guard lock(mutex_);
  job_.note(
      fmt::format("{} has run for {:.0f} s. Each row runs many times; --iterations shortens "
                  "a trial.",
                  current_, seconds));
}

}  // namespace halolab::app
