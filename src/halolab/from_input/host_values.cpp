#include "halolab/from_input/host_values.hpp"

#include <algorithm>
#include <cmath>

#include "halolab/from_input/input_fields.hpp"
#include "halolab/from_input/walls_and_regions.hpp"
#include "halolab/input/expression.hpp"

namespace halolab {

HostValues::HostValues(const Config& config, const FieldInput& input, const ArrayReader& arrays,
                       const Box& box, std::optional<Along> on_faces)
    : box_(box), values_(storage_box(box, 0).cells()) {
  if (input.number() != nullptr) {
    std::ranges::fill(values_, *input.number());
  } else if (on_faces) {
    fill_faces(config, input, arrays, *on_faces, field());
  } else if (const auto* array = std::get_if<StoredArray>(&input.from)) {
    arrays.read_tile(*array, config.grid, field());
    replace_missing(cells(), box, array->missing.value_or(NAN));
  } else {
    const auto& formula = std::get<Formula>(input.from);
    std::vector<HostValues> data;
    data.reserve(formula.data.size());
    std::vector<Cells> data_cells;
    for (const std::string& name : formula.data)
      data_cells.push_back(data.emplace_back(config, config.data.at(name), arrays, box).cells());
    Expression(formula.text, config.constants, formula.data)
        .tabulate({centres_of(config.grid.x, box.x), centres_of(config.grid.y, box.y),
                   &cells()(box.x.begin, box.y.begin), cells().pitch,
                   starting_at(data_cells, box.x.begin, box.y.begin)});
  }
}

HostField HostValues::field() {
  const Box storage = storage_box(box_, 0);
  return {HostField::View(values_.data(), storage.y.size(), storage.x.size()), box_, 0};
}

}  // namespace halolab
