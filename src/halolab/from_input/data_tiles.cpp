#include "halolab/from_input/data_tiles.hpp"

#include <cmath>

namespace halolab {

std::vector<Cells> DataTiles::of(const Formula& formula) {
  std::vector<Cells> found;
  for (const std::string& name : formula.data) {
    if (!fields_.contains(name)) {
      const auto& array = std::get<StoredArray>(config_.data.at(name).from);
      const HostField field = make_host_field("data", tile_, 0);
      blamed_on("data." + name, [&] { arrays_.read_tile(array, config_.grid, field); });
      replace_missing(field.cells(), tile_, array.missing.value_or(NAN));
      fields_.emplace(name, field);
    }
    found.push_back(fields_.at(name).cells());
  }
  return found;
}

std::vector<LatticeData> starting_at(const std::vector<Cells>& data, int i, int j) {
  std::vector<LatticeData> rows;
  rows.reserve(data.size());
  for (const Cells& cells : data) rows.push_back({&cells(i, j), cells.pitch});
  return rows;
}

void replace_missing(Cells cells, const Box& box, double stand_in) {
  for (int j = box.y.begin; j < box.y.end; ++j) {
    for (int i = box.x.begin; i < box.x.end; ++i) {
      if (!std::isfinite(cells(i, j))) cells(i, j) = stand_in;
    }
  }
}

}  // namespace halolab
