#pragma once

#include <string>

#include "halolab/input/config.hpp"
#include "job/job.hpp"

// The grid, for summaries and reports.
namespace halolab::app {

// "64x32 cells", or as much as "64x32 cells (on a sphere of radius 1, graded 20-fold in y)".
std::string grid_text(const Config& config);

// The keys `cells`, `geometry`, `radius` and `grading`.
Json grid_json(const Config& config);

}  // namespace halolab::app
