#pragma once

#include <vector>

#include "halolab/field/array.hpp"

// Parts of a field for the host to read, so that a GPU need not send the whole.
namespace halolab {

// A box of a field's cells. On a CPU it shares them, and copies nothing.
class HostCells {
 public:
  HostCells() = default;
  HostCells(const Field& field, const Box& box);

  Cells cells() const { return cells_; }

 private:
  Field::View shared_;
  HostArray<double> copy_;
  Cells cells_;
};

struct CellIndex {
  int i;
  int j;
};

// In the order of the list.
std::vector<double> values_at(const Field& field, const std::vector<CellIndex>& cells);

}  // namespace halolab
