#include "halolab/from_input/walls_and_regions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "halolab/input/expression.hpp"
#include "halolab/input/spelling.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

// A field that is read only in some cells, outside which it may be anything.
class SparseValues {
 public:
  explicit SparseValues(const FieldBuilder& builder) : builder_(builder) {}

  void turn_to(const FieldInput& input) {
    input_ = &input;
    expression_.reset();
    const auto* formula = std::get_if<Formula>(&input.from);
    if (formula != nullptr && formula->data.empty())
      expression_.emplace(formula->text, builder_.config.constants);
    if (input.number() != nullptr || expression_) return;
    const auto* array = std::get_if<StoredArray>(&input.from);
    if (array != nullptr && *array == array_) return;  // many regions may share one
    if (stored_.data() == nullptr) stored_ = make_host_field("region values", builder_.tile(), 0);
    array_ = array != nullptr ? std::optional(*array) : std::nullopt;
    builder_.fill_tile(stored_, input, Allowed::anything);
  }

  double at(int i, int j) {
    const Grid& grid = builder_.config.grid;
    if (input_->number() != nullptr) return *input_->number();
    return expression_ ? (*expression_)(grid.x.centre(i), grid.y.centre(j)) : stored_.cells()(i, j);
  }

 private:
  const FieldBuilder& builder_;
  const FieldInput* input_ = nullptr;
  std::optional<Expression> expression_;
  std::optional<StoredArray> array_;
  HostField stored_;
};

void mark_regions(const FieldBuilder& builder, Cells numbers, Cells held) {
  const Config& config = builder.config;
  const Box tile = builder.tile();
  const HostField mask = make_host_field("where", tile, 0);
  SparseValues values(builder);
  int number = 0;
  for (const RegionInput& region : config.regions) {
    ++number;
    builder.fill_tile(mask, region.where, Allowed::finite);
    values.turn_to(region.value);
    for (int j = tile.y.begin; j < tile.y.end; ++j) {
      const double* const inside = &mask.cells()(0, j);
      // Counting vectorises, and most rows have nothing.
      if (std::count(inside + tile.x.begin, inside + tile.x.end, 0.0) == tile.x.size()) continue;
      for (int i = tile.x.begin; i < tile.x.end; ++i) {
        if (inside[i] == 0) continue;
        if (const auto other = static_cast<int>(numbers(i, j)); other != 0) {
          throw Error(
              Fault::input,
              fmt::format("{}: overlaps the region {} in {}", region.where.origin,
                          in_quotes(config.regions[other - 1].name), cell_text(config.grid, i, j)));
        }
        numbers(i, j) = number;
        held(i, j) = values.at(i, j);
      }
    }
  }
}

}  // namespace

Field build_regions(const FieldBuilder& builder, int halo, Equation& equation) {
  const Config& config = builder.config;
  // A thousand regions may be the labels of one map.
  DataTiles data(config, builder.arrays, builder.tile());
  FieldBuilder sharing = builder;
  sharing.data = &data;
  Field values;
  mpi::agree(builder.comm, [&] {
    const HostField numbers = make_host_field("regions", builder.tile(), halo);
    const HostField held = make_host_field("held", builder.tile(), halo);
    Kokkos::deep_copy(held.view(), std::numeric_limits<double>::quiet_NaN());
    mark_regions(sharing, numbers.cells(), held.cells());
    equation.region.field = to_device(numbers);
    values = to_device(held);
  });
  equation.regions = static_cast<int>(config.regions.size());
  for (const RegionInput& region : config.regions) {
    equation.held_at.push_back(region.held_at);
    equation.region_names.push_back("regions." + region.name);
  }
  return values;
}

}  // namespace halolab
