#pragma once

#include <vector>

#include "halolab/exchange/any_array.hpp"
#include "halolab/field/field.hpp"

namespace halolab::bindings {

// A region's `where`, as the runs of cells in which it is not zero. Regions do not overlap, so any
// number of masks has no more runs than the tile has cells, and most have far fewer.
class Mask {
 public:
  // Of doubles, or of single bytes.
  explicit Mask(const AnyArray& array);

  void write_to(const HostField& field) const;

 private:
  struct Run {
    int row;
    Range columns;
    float value;  // 1, or what is not finite and will be refused
  };

  template <class Cell>
  void add_runs(const Cell* cells, int row);

  std::size_t rows_;
  std::size_t columns_;
  std::vector<Run> runs_;
};

}  // namespace halolab::bindings
