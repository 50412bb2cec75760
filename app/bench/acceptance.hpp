#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "bench/bench.hpp"

// Whether a machine is, beyond doubt, too slow beside a baseline.
namespace halolab::bench {

// The slowest rank's seconds, by the names of the rows.
using RowTimes = std::map<std::string, Estimate>;

RowTimes times_of(const Findings& findings);

struct SlowRow {
  std::string name;
  double ratio = 0.0;  // of the medians
};

struct Acceptance {
  double max_ratio = 1.0;
  int compared = 0;                 // rows that both sides have
  int judged = 0;                   // those of them with enough samples on both
  std::vector<SlowRow> too_slow{};  // the worst first

  // Clears the rows that another run did not find too slow. An interval knows only the noise of
  // its own moment, and one busy moment can slow all the samples of a row.
  void confirm_by(const Acceptance& other_run);
  // That no row is too slow, or the worst of those that are.
  std::string text() const;
  Json report() const;
};

Acceptance judge(const RowTimes& times, const RowTimes& baseline, double max_ratio);

// An earlier report of the same benchmark, from another machine or library perhaps.
class Baseline {
 public:
  // Throws an Error that says what else the file is.
  Baseline(const std::filesystem::path& file, Benchmark benchmark);

  const RowTimes& times() const { return times_; }

  // A warning, if the baseline was not made as this run is.
  std::optional<std::string> mismatch(int ranks, bool quick) const;

  // Gives each point that the baseline also has the ratio of its time to the earlier one. Returns
  // how the times stand as a whole.
  std::string compare(Findings& findings) const;

 private:
  RowTimes times_;
  int ranks_ = 0;
  bool quick_ = false;
};

}  // namespace halolab::bench
