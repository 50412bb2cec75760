#pragma once

#include <map>
#include <string>
#include <vector>

#include "halolab/from_input/array_reader.hpp"
#include "halolab/input/tabulate.hpp"

namespace halolab {

// The datasets under [data], on one tile. Each is read when it is first wanted, and then kept.
class DataTiles {
 public:
  DataTiles(const Config& config, const ArrayReader& arrays, const Box& tile)
      : config_(config), arrays_(arrays), tile_(tile) {}

  // A value is NaN where it is missing.
  std::vector<Cells> of(const Formula& formula);

 private:
  const Config& config_;
  const ArrayReader& arrays_;
  Box tile_;
  std::map<std::string, HostField> fields_;
};

// For a lattice whose first point belongs to cell (i, j).
std::vector<LatticeData> starting_at(const std::vector<Cells>& data, int i, int j);

// A value is missing if it is not finite, since an ArrayReader gives NaN for any other marker.
void replace_missing(Cells cells, const Box& box, double stand_in);

}  // namespace halolab
