#pragma once

#include <cstdint>
#include <vector>

#include "halolab/halolab.h"
#include "halolab/input/labels/positions.hpp"
#include "report.hpp"

// What the Python module needs of the shared library beyond halolab.h. It is not installed, and may
// change with any release.
namespace halolab::bindings {

struct GridAndTile {
  labels::Target grid;
  Box tile;
};

// All calls are about a solver, an input, or the solver as that input would change it. So either
// handle may be null.
extern "C" {

// Collective. If `error` is not null on some rank, all fail with the lowest such rank's.
int halolab_python_agree(const halolab_solver* solver, const halolab_input* input,
                         const char* error);
// Collective if there is an input.
int halolab_python_grid(const halolab_solver* solver, const halolab_input* input,
                        GridAndTile* found);
// Sets grid.x_edges or grid.y_edges.
int halolab_python_set_positions(halolab_input* input, const char* key,
                                 const labels::Coordinate* coordinate, bool is_list);
// Whether the solver, as the input would change it, has the key.
int halolab_python_has(const halolab_solver* solver, const halolab_input* input, const char* key,
                       bool* has);
// Each cell's region, from 1, or 0 in a free cell. There are none without regions.
int halolab_python_regions(const halolab_solver* solver, std::vector<std::int16_t>* numbers);
// All that halolab_get_number() and halolab_get_text() give. It lasts until the solver is next
// used.
int halolab_python_report(const halolab_solver* solver, const Report** report);
}

}  // namespace halolab::bindings
