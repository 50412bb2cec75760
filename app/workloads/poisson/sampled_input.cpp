#include "workloads/poisson/sampled_input.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "halolab/from_input/host_values.hpp"
#include "halolab/input/expression.hpp"
#include "halolab/io/dataset.hpp"
#include "halolab/solver/assembly/material.hpp"

namespace halolab::app {
namespace {

constexpr int most_points_on_line = 1 << 18;
constexpr int most_points_each_way = 1 << 9;

struct Sampled {
  Variation variation{false, false};
  double least = INFINITY;  // of the values that were seen
};

// At most so many of the cells' centres, or of their edges, from the first to the last.
std::vector<double> spread_over(const Axis& axis, int most, bool on_edges = false) {
  const int all = axis.cells + (on_edges ? 1 : 0);
  const std::int64_t count = std::min(all, most);
  std::vector<double> places(count);
  for (std::int64_t n = 0; n < count; ++n) {
    const auto index = static_cast<int>(n * (all - 1) / std::max<std::int64_t>(count - 1, 1));
    places[n] = on_edges ? axis.edge(index) : axis.centre(index);
  }
  return places;
}

Sampled sample_at(const std::vector<double>& xs, const std::vector<double>& ys,
                  const Config& config, const FieldInput& input) {
  if (input.number() != nullptr) return {.least = *input.number()};
  const auto* formula = std::get_if<Formula>(&input.from);
  if (formula == nullptr || !formula->data.empty()) return {};
  std::vector<double> values(xs.size() * ys.size());
  expression_in(config, formula->text).tabulate({xs, ys, values.data(), std::ssize(xs)});
  Sampled found;
  for (std::size_t n = 0; n < values.size(); ++n) {
    const std::size_t column = n % xs.size();
    found.variation.x |= std::islessgreater(values[n], values[n - column]);
    found.variation.y |= std::islessgreater(values[n], values[column]);
    found.least = std::min(found.least, values[n]);
  }
  return found;
}

Sampled sample_field(const Config& config, const FieldInput& input,
                     std::optional<Along> on_faces = {}) {
  const auto [along_x, along_y] = input.outline().may_vary;
  const int most = along_x && along_y ? most_points_each_way : most_points_on_line;
  return sample_at(spread_over(config.grid.x, along_x ? most : 1, on_faces == Along::x),
                   spread_over(config.grid.y, along_y ? most : 1, on_faces == Along::y), config,
                   input);
}

// A Robin side whose alpha may be 0 throughout may be a Neumann side.
std::optional<Boundary> sample_condition(const Config& config, Side side) {
  const auto faces = [&](const Axis& axis, int outward) {
    if (outward == 0) return spread_over(axis, most_points_on_line);
    return std::vector{outward < 0 ? axis.lower : axis.upper};
  };
  const auto [variation, least] =
      sample_at(faces(config.grid.x, offset(side).x), faces(config.grid.y, offset(side).y), config,
                config.walls[side].alpha);
  if (variation.x || variation.y) return std::nullopt;
  const bool holds_u = least > 0 && std::isfinite(least);
  return holds_u ? Boundary{BoundaryType::robin, least} : Boundary{BoundaryType::neumann};
}

}  // namespace

Outline sampled_outline(const Config& config) {
  Outline outline = config.outline();
  if (!outline.local_feature.empty()) return outline;
  const auto sample_k = [&](const FieldInput& input, NumberOrField& k,
                            std::optional<Along> on_faces = {}) {
    const auto [variation, least] = sample_field(config, input, on_faces);
    k.may_vary = variation;
    if (least < least_open_k(outline) && !(variation.x && variation.y))
      outline.local_feature = closed_layer;
  };
  sample_k(config.coefficient, outline.k);
  if (config.coefficient_y && outline.k_y) sample_k(*config.coefficient_y, *outline.k_y);
  for (const Along along : both_directions) {
    if (const auto& on_faces = component(config.face_coefficient, along))
      sample_k(*on_faces, *component(outline.k_on_faces, along), along);
  }
  outline.c.may_vary = sample_field(config, config.reaction).variation;
  for (const Side side : edges) {
    if (outline.goes_by_face[side]) outline.common_condition[side] = sample_condition(config, side);
  }
  return outline;
}

Texture sampled_texture(const Config& config) {
  const std::unique_ptr<const ArrayReader> arrays = io::datasets_for_sampling();
  return sample_texture(config.grid.box(), [&](const Box& window) {
    const auto read = [&](const FieldInput& input, std::optional<Along> on_faces = {}) {
      return listed(window, HostValues(config, input, *arrays, window, on_faces).cells());
    };
    const auto read_k = [&](Along along) {
      if (const auto& on_faces = component(config.face_coefficient, along))
        return read(*on_faces, along);
      return read(along == Along::y && config.coefficient_y ? *config.coefficient_y
                                                            : config.coefficient);
    };
    std::vector<double> region(window.cells());
    for (const RegionInput& each : config.regions)
      std::ranges::transform(region, read(each.where), region.begin(), std::logical_or());
    return WindowValues{{read_k(Along::x), read_k(Along::y)}, read(config.reaction), region};
  });
}

}  // namespace halolab::app
