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

// A value's place in what an array must fit, and a user's name for it.
struct Place {
  labels::Target target;
  int i;
  int j;
  std::string name;
};

Place cell_at(const Config& config, int i, int j) {
  return {target_of(config), i, j, fmt::format("cell i = {}, j = {}", i, j)};
}

Place face_on(const Config& config, Side side, int i, int j) {
  const int face = offset(side).x != 0 ? j : i;
  return {target_of(config, side), face, 0, fmt::format("face {}", face)};
}

// `plain` serves where no marker is to blame, as for a NaN that was stored.
std::string gap_in(const StoredArray& array, const FieldBuilder& builder, const Place& place,
                   const std::string& plain) {
  const auto why = builder.arrays.why_missing(array, place.target, place.i, place.j);
  if (!why) return plain + way_out(array);
  return fmt::format("{} has no value for {}: {}{}", array.title(), place.name, *why,
                     way_out(array));
}

std::string gap_in_data(const Formula& formula, const FieldBuilder& builder, int i, int j) {
  for (const std::string& name : formula.data) {
    const auto& array = std::get<StoredArray>(builder.config.data.at(name).from);
    // A caller's array can only be read as the tile that it is.
    DataTiles tiles(builder.config, builder.arrays,
                    array.file.empty() ? builder.tile() : Box{{i, i + 1}, {j, j + 1}});
    if (!std::isnan(tiles.of({"", {name}}).front()(i, j))) continue;
    return fmt::format(
        "; it uses data.{}, and {}", name,
        gap_in(array, builder, cell_at(builder.config, i, j), "that has no value there"));
  }
  return "";
}

std::string cause_at(const Place& place, const std::string& fault, const FieldBuilder& builder,
                     const FieldInput& input, int i, int j) {
  try {
    if (const auto* array = std::get_if<StoredArray>(&input.from))
      return gap_in(*array, builder, place, fault);
    if (const auto* formula = std::get_if<Formula>(&input.from))
      return fault + gap_in_data(*formula, builder, i, j);
  } catch (const Error&) {
    // A rank that was sent its tile may have no way to the file, and the fault is the news.
  }
  return fault;
}

}  // namespace

std::string with_cause(const std::string& fault, const FieldBuilder& builder,
                       const FieldInput& input, int i, int j, std::optional<Side> side) {
  const Place place = side ? face_on(builder.config, *side, i, j) : cell_at(builder.config, i, j);
  return cause_at(place, fault, builder, input, i, j);
}

std::string with_cause(const std::string& fault, const FieldBuilder& builder,
                       const FieldInput& input, int i, int j, Along along) {
  const Place face{target_of(builder.config, along), i, j,
                   fmt::format("face i = {}, j = {}", i, j)};
  return cause_at(face, fault, builder, input, i, j);
}

}  // namespace halolab
