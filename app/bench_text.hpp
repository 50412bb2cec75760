#pragma once

#include <string>

#include "halolab/study/bench/bench.hpp"

namespace halolab::app {

// A table of medians for each study, a line a series, and then the remarks.
std::string bench_text(const bench::Findings& findings);

}  // namespace halolab::app
