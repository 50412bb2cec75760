#pragma once

#include <string>

#include "halolab/study/compare.hpp"
#include "job.hpp"

namespace halolab::app {

std::string comparison_text(const Config& config, const Comparison& comparison, int repeats);
Json comparison_report(const Config& config, const Comparison& comparison, int repeats);

}  // namespace halolab::app
