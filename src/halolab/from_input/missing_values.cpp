#include "halolab/from_input/input_fields.hpp"

#include <fmt/core.h>

#include <cmath>

#include "halolab/error.hpp"

namespace halolab {
namespace {

std::string way_out(const StoredArray& array) {
  if (array.file.empty()) return "";
  return "; the solve needs that value, so fill it in, or give missing = NUMBER beside the "
         "dataset's name to stand in for missing values";
}

// `plain` serves where no marker is to blame, as for a NaN that was stored.
std::string gap_in(const StoredArray& array, const FieldBuilder& builder, int i, int j,
                   std::optional<Side> side, const std::string& plain) {
  const int face = side && offset(*side).x != 0 ? j : i;
  const std::optional<std::string> why =
      side ? builder.arrays.why_missing(array, target_of(builder.config, *side), face, 0)
           : builder.arrays.why_missing(array, target_of(builder.config), i, j);
  if (!why) return plain + way_out(array);
  const std::string place =
      side ? fmt::format("face {}", face) : fmt::format("cell i = {}, j = {}", i, j);
  return fmt::format("{} has no value for {}: {}{}", array.title(), place, *why, way_out(array));
}

std::string gap_in_data(const Formula& formula, const FieldBuilder& builder, int i, int j) {
  for (const std::string& name : formula.data) {
    const auto& array = std::get<StoredArray>(builder.config.data.at(name).from);
    // A caller's array can only be read as the tile that it is.
    DataTiles tiles(builder.config, builder.arrays,
                    array.file.empty() ? builder.tile() : Box{{i, i + 1}, {j, j + 1}});
    if (!std::isnan(tiles.of({"", {name}}).front()(i, j))) continue;
    return fmt::format("; it uses data.{}, and {}", name,
                       gap_in(array, builder, i, j, std::nullopt, "that has no value there"));
  }
  return "";
}

}  // namespace

std::string with_cause(const std::string& fault, const FieldBuilder& builder,
                       const FieldInput& input, int i, int j, std::optional<Side> side) {
  try {
    if (const auto* array = std::get_if<StoredArray>(&input.from))
      return gap_in(*array, builder, i, j, side, fault);
    if (const auto* formula = std::get_if<Formula>(&input.from))
      return fault + gap_in_data(*formula, builder, i, j);
  } catch (const Error&) {
    // A rank that was sent its tile may have no way to the file, and the fault is the news.
  }
  return fault;
}

}  // namespace halolab
