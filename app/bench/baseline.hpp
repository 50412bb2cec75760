#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "bench/acceptance.hpp"

namespace halolab::bench {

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
