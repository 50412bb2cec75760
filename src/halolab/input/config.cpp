#include "halolab/input/config.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cstdint>

#include "halolab/input/spelling.hpp"

namespace halolab {
namespace {

std::optional<int> tile_count(std::string_view text) {
  text = trimmed(text);
  int count = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr != end || count < 1) return std::nullopt;
  return count;
}

labels::TargetAxis target_along(const Config& config, Along along) {
  const AxisInput& input = component(config.axis_inputs, along);
  return {name(along).front(), component(config.grid, along), input.is_default,
          config.coordinates == Coordinates::spherical, input.was_reversed};
}

}  // namespace

std::string StoredArray::title() const {
  return "the dataset \"" + dataset + "\" of " + file.string();
}

labels::Target target_of(const Config& config) {
  return {target_along(config, Along::y), target_along(config, Along::x)};
}

labels::Target target_of(const Config& config, Along along) {
  labels::Target target = target_of(config);
  labels::TargetAxis& crossed = along == Along::x ? target.back() : target.front();
  crossed = labels::faces_of(crossed);
  return target;
}

labels::Target target_of(const Config& config, Side side) {
  return {target_along(config, across(direction_of(side)))};
}

Outline Config::outline() const {
  Outline known{grid,        boundaries,  coefficient.outline(), {}, reaction.outline(), face_mean,
                coordinates, remove_mean, !regions.empty()};
  if (coefficient_y) known.k_y = coefficient_y->outline();
  for (const Along along : both_directions) {
    if (const auto& on_faces = component(face_coefficient, along))
      component(known.k_on_faces, along) = on_faces->outline();
  }
  known.radius = radius;
  for (const Side side : edges) known.goes_by_face[side] = walls[side].alpha.number() == nullptr;
  for (const PartInput& part : parts) known.goes_by_face[part.side] = true;
  if (!parts.empty())
    known.local_feature =
        fmt::format("boundary.{}.parts.{}", name(parts.front().side), parts.front().name);
  if (!regions.empty()) known.local_feature = "regions." + regions.front().name;
  return known;
}

bool Config::may_be_held_elsewhere() const {
  return !reaction.is_zero() || !regions.empty() || outline().has_faces();
}

std::optional<TileCounts> parse_tiles(std::string_view text) {
  if (text == "auto") return TileCounts{0, 0};
  if (text == "rows") return TileCounts{1, 0};
  if (text == "columns") return TileCounts{0, 1};
  const std::size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos) return std::nullopt;
  const auto px = tile_count(text.substr(0, cross));
  const auto py = tile_count(text.substr(cross + 1));
  if (px && py) return TileCounts{*px, *py};
  return std::nullopt;
}

Decomposition decompose(const Config& config, int ranks, const Nodes& nodes) {
  return decompose(config.grid, config.boundaries, config.decomposition, ranks, nodes);
}

void require_one_halo(const Config& config) {
  const auto& unequal = config.decomposition.unequal_halo;
  if (!unequal) return;
  throw SharedError(Fault::input, unequal->origin +
                                      ": a solve takes one width, such as 2; only a workload or an "
                                      "exchange of the library has one for each direction");
}

int chosen_halo(const Config& config, const Decomposition& decomposition) {
  require_one_halo(config);
  return choose_halo(decomposition, config.method(), config.exchange.options.mode,
                     config.decomposition.halo);
}

bool scatters(const Config& config) {
  constexpr std::int64_t most_scattered = std::int64_t{1} << 22;
  const Distribute choice = config.decomposition.distribute;
  return choice == Distribute::automatic ? config.grid.cells() <= most_scattered
                                         : choice == Distribute::scatter;
}

}  // namespace halolab
