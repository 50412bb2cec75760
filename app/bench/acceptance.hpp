#pragma once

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

}  // namespace halolab::bench
