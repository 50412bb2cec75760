#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "halolab/exchange/copies.hpp"
#include "halolab/exchange/layout.hpp"
#include "halolab/input/workload_config.hpp"
#include "halolab/mesh/active_cells.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab::app {

// The stencil is its centre, and these points turned through each of the four quarters.
std::vector<Offset> quadrant_of(const WorkloadConfig& table);

// A direction without a halo still has the zeros that the stencil reads beyond its walls.
inline Box stored_cells(const Box& tile, const Halo& halo, int radius) {
  return tile.grown({std::max(halo.x, radius), std::max(halo.y, radius)});
}

// The old and the new values of a workload's fields on one tile, and the kernels over them. Cells
// that are not active, and those beyond a wall, are always 0.
//
// Values are mixed as integers of their size. That costs about as much as floating point, and no
// rounding or decay can hide a wrong bit in a ghost cell.
class StencilFields {
 public:
  // `runs` are the active cells of the tile and its halo. The values start as a hash of their
  // place.
  StencilFields(const WorkloadConfig& table, const Box& tile, const Halo& halo,
                std::vector<CellRun> runs);

  // For an exchange: where the fields lie, and their old values.
  std::vector<Layout> layouts(const Pattern& pattern, int rank) const;
  std::span<const Rows> arrays() const { return arrays_[old_]; }

  // Computes the new values in a box. On a GPU it returns at once.
  void step(const Box& box) const;
  void swap_old_and_new() { old_ = 1 - old_; }
  std::int64_t active_cells(const Box& box) const;

  // These two are this rank's parts, of the old values.
  std::uint64_t checksum() const;
  // Of the first value of each cell, read as a fraction of 1, on a grid `nx` cells wide.
  mpi::Located largest(int nx) const;

 private:
  // Where the fields of a group lie in either block of memory.
  struct Placed {
    FieldGroup group;
    int first_field;
    std::ptrdiff_t origin;  // these three are in bytes
    std::ptrdiff_t field_bytes;
    std::ptrdiff_t pitch;
  };

  template <class Work>
  void for_each_group(const Work& work) const;
  template <class Body>
  void for_each_run(const char* label, const FieldGroup& group, const Box& box,
                    const Body& body) const;
  std::span<const CellRun> runs_in(const Range& rows) const;
  std::byte* bytes_of(int block) const {
    return reinterpret_cast<std::byte*>(blocks_[block].data());
  }

  Box tile_;
  Box stored_;
  DeviceArray<Offset> quadrant_;
  std::vector<CellRun> runs_;
  DeviceArray<CellRun> runs_on_device_;
  std::vector<Placed> groups_;
  std::array<DeviceArray<std::uint64_t>, 2> blocks_;
  std::array<std::vector<Rows>, 2> arrays_;
  int old_ = 0;
};

}  // namespace halolab::app
