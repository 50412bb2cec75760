#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "halolab/exchange/deadlock/watch.hpp"
#include "halolab/solver/level/timed_level.hpp"
#include "halolab/solver/model/equation.hpp"
#include "halolab/solver/model/outcome.hpp"
#include "job/job.hpp"
#include "job/signals.hpp"

// What a workload does for the command `run`.
namespace halolab::app {

// How the iterations ended. It is the same on every rank.
struct Ending {
  Status status = Status::completed;
  std::int64_t iterations = 0;
  std::uint64_t checksum = 0;
};

struct RunContext {
  const Job& job;
  const Distribution& distribution;
  RunFlags flags{};

  // After a deadlock, a run writes nothing. The ranks may differ on this and on `stop_wanted`.
  bool abandoned() const {
    return distribution.exchange.watch != nullptr && distribution.exchange.watch->alarmed();
  }
  bool stop_wanted() const { return stop_signalled() || abandoned(); }
};

// A workload's part of the summary and the report.
struct RunResult : Ending {
  std::optional<std::int64_t> restarted_at{};
  double earlier_seconds = 0.0;  // that it took to reach that checkpoint; NaN if unknown
  std::string headline{};        // as in "completed 100 steps"
  std::vector<std::pair<std::string_view, std::string>> lines{};  // each with its label
  Json keys = Json::object();
  std::vector<LevelTime> levels{};
  std::filesystem::path output{};
  std::string wrote{};                    // the summary's words for that file and any beside it
  std::filesystem::path restart_file{};   // from which --restart would continue
  std::filesystem::path rescue_folder{};  // of either file, if its own folder would not take it
  std::vector<std::string> warnings{};    // which follow the summary
  std::vector<std::string> errors{};      // each names something that was asked for and is missing

  template <class... Values>
  void add_line(std::string_view label, fmt::format_string<Values...> text, Values&&... values) {
    lines.emplace_back(label, fmt::format(text, std::forward<Values>(values)...));
  }
};

// The phases are collective, and each is called once, in this order, and timed.
class Run {
 public:
  virtual ~Run() = default;

  virtual void read_input() = 0;
  virtual void set_up() = 0;
  // All ranks stop at the same iteration once any has `stop_wanted`.
  virtual void iterate() = 0;
  // What cannot be written is told in the result's `errors`, and not thrown.
  virtual RunResult finish() = 0;
};

}  // namespace halolab::app
