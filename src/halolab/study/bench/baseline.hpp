#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "halolab/study/bench/bench.hpp"

namespace halolab::bench {

// An earlier report of the same benchmark, from another machine or library perhaps.
class Baseline {
 public:
  // Throws an Error that says what else the file is.
  Baseline(const std::filesystem::path& file, Benchmark benchmark);

  // Gives each point that the baseline also has the ratio of its time to the earlier one.
  void compare(Findings& findings) const;

 private:
  std::map<std::string, double> medians_;
  int ranks_ = 0;
};

}  // namespace halolab::bench
