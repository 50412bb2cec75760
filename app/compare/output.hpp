#pragma once

#include <string>

#include "compare/compare.hpp"
#include "job/job.hpp"

namespace halolab::app {

// What tells a row from the others: "overlap 4x2 halo 8".
std::string layout_text(const Choice& choice);  // "2x1", or "2x1*" if the tiles are uneven
std::string choice_text(const Choice& choice);

std::string comparison_text(const Config& config, const Comparison& comparison, int repeats);
// Which row to use, as TOML; how much it gains; and why.
std::string verdict_text(const Config& config, const Comparison& comparison);
Json comparison_report(const Config& config, const Comparison& comparison, int repeats);

}  // namespace halolab::app
