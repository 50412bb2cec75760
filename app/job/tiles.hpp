#pragma once

#include <string>

#include "halolab/mesh/decomposition.hpp"
#include "job/job.hpp"

// Halos and dropped tiles, for summaries and reports.
namespace halolab::app {

// One number, unless the two widths differ: 3, or [6, 3].
std::string halo_text(const Halo& halo);
Json halo_json(const Halo& halo);

// The keys `dropped_tiles`, as a list of [column, row], and `x_cells` and `y_cells`.
Json dropped_tiles_json(const Decomposition& tiles);
// A map with its legend, in lines that each begin with a newline. Empty if no tile is dropped.
std::string dropped_tiles_picture(const Decomposition& tiles);

}  // namespace halolab::app
