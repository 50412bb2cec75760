#pragma once

#include <string>

#include "bench/acceptance.hpp"
#include "bench/bench.hpp"

namespace halolab::app {

// The headlines, and then a table of medians for each study, a line a series.
std::string bench_text(const bench::Findings& findings, bool with_details);

// How the times stand to the baseline's as a whole.
std::string baseline_text(const bench::Findings& findings);

// That no row is too slow, or the worst of those that are.
std::string acceptance_text(const bench::Acceptance& acceptance);

bench::Json bench_report(const bench::Findings& findings);
bench::Json acceptance_report(const bench::Acceptance& acceptance);

}  // namespace halolab::app
