#include "halolab/input/tables.hpp"

#include <fmt/core.h>

#include <map>

#include "halolab/input/expression.hpp"
#include "halolab/input/labels/globe.hpp"

namespace halolab {
namespace {

FieldInput read_face_coefficient(const Entry& entry, const Config& config) {
  FieldInput input = read_field(entry, config);
  const auto* formula = std::get_if<Formula>(&input.from);
  if (formula != nullptr && !formula->data.empty()) {
    entry.refuse(fmt::format("uses data.{}, which has values in the cells and none on their faces",
                             formula->data.front()));
  }
  return input;
}

void read_equation(const Entry& table, Config& config) {
  config.source = read_field(table["source"], config);
  config.coefficient = read_field(table["coefficient"], config);
  if (table["coefficient_y"]) config.coefficient_y = read_field(table["coefficient_y"], config);
  for (const Along along : both_directions) {
    if (const Entry on_faces = table[fmt::format("face_coefficient_{}", name(along))])
      component(config.face_coefficient, along) = read_face_coefficient(on_faces, config);
  }
  config.reaction = read_field(table["reaction"], config);
  config.face_mean = table["face_mean"].choice<FaceMean>();
  if (const auto removes = table["remove_mean"].boolean_or_auto())
    config.remove_mean = *removes ? RemoveMean::always : RemoveMean::never;
  if (table["exact"]) config.exact = read_field(table["exact"], config);
}

// `so_far` counts those of the same kind in other tables.
std::vector<std::string> read_names(const Entry& table, std::size_t so_far = 0) {
  std::vector<std::string> names = table.keys();
  if (so_far + names.size() > most_features) {
    table.refuse(fmt::format("there can be at most {} of these, not {}", most_features,
                             so_far + names.size()));
  }
  for (const std::string& name : names) {
    if (name.empty() || name.find('\0') != std::string::npos) table[name].refuse("needs a name");
  }
  return names;
}

void read_data(const Entry& table, Config& config) {
  for (const std::string& name : read_names(table)) {
    const Entry entry = table[name];
    if (!is_free_name(name)) entry.refuse(fmt::format("a dataset's name here {}", naming_rule));
    if (config.constants.contains(name))
      entry.refuse("has the name of a constant, so expressions could mean either; rename one");
    if (!entry.is_table()) {
      entry.expect(config.file.empty() ? "an array of shape (ny, nx)"
                                       : R"({ file = "...", dataset = "..." })");
    }
    config.data[name] = read_field(entry, config);
  }
}

WallInput read_wall(const Entry& table, const Config& config) {
  WallInput wall{table["type"].choice<BoundaryType>(), read_field(table["value"], config), {}};
  if (table["alpha"]) {
    wall.alpha = read_field(table["alpha"], config);
  } else if (wall.type == BoundaryType::robin) {
    table["alpha"].expect("a number above 0");
  }
  // One that varies is checked face by face.
  const double alpha = wall.alpha.number() != nullptr ? *wall.alpha.number() : 1.0;
  table.enforce(validate_condition(table.path(), {wall.type, alpha}));
  table.enforce(validate_value(table.path(), wall.type, !wall.value.is_zero()));
  return wall;
}

void read_parts(const Entry& table, Side side, Config& config) {
  for (const std::string& name : read_names(table, config.parts.size())) {
    const Entry part = table[name];
    if (config.walls[side].type == BoundaryType::periodic)
      part.refuse("a periodic side has no parts");
    if (part["type"].is_word("periodic")) part["type"].refuse("only a whole side can be periodic");
    config.parts.push_back(
        {name, side, read_field(part["where"], config), read_wall(part, config)});
  }
}

bool is_left_out(const Entry& side) {
  return side["type"].is_default() && side["value"].is_default();
}

bool is_unmentioned(const Entry& side) { return is_left_out(side) && side["parts"].keys().empty(); }

// Nothing flows through an axis or a pole.
void close_side(const Entry& table, Side side, const Config& config) {
  if (is_left_out(table)) table.set("type", "neumann");
  table.enforce(validate_side_without_area(
      side, table["type"].choice<BoundaryType>(),
      !read_field(table["value"], config).is_zero() || !table["parts"].keys().empty()));
}

// A wall along the date line is seldom meant.
void join_meridians(const Entry& table, const Config& config) {
  if (!circles_globe(config.grid, config.coordinates)) return;
  if (!is_unmentioned(table["left"]) || !is_unmentioned(table["right"])) return;
  for (const char* side : {"left", "right"}) table[side].set("type", "periodic");
}

// Why a side of a sphere is unlikely to be a wall, and how to do without it.
std::optional<std::string> doubt_about_wall(const Grid& grid, Side side) {
  if (direction_of(side) == Along::y) {
    const double end = side == Side::top ? grid.y.upper : grid.y.lower;
    const double gap = pole_latitude - (side == Side::top ? end : -end);
    const double width = grid.y.width(side == Side::top ? grid.y.cells - 1 : 0);
    if (is_pole(end) || !labels::is_small_gap(gap, width)) return std::nullopt;
    return fmt::format("at latitude {}, just short of a pole; let the edges reach the pole", end);
  }
  if (circles_globe(grid, Coordinates::spherical)) {
    return fmt::format("on the meridian of boundary.{}; leave out both to close the circle",
                       name(opposite(side)));
  }
  if (!labels::nearly_circles_globe(grid.x)) return std::nullopt;
  return fmt::format(
      "although the longitudes, from {} to {}, nearly circle the globe; let the edges span 360 to "
      "close the circle",
      grid.x.lower, grid.x.upper);
}

void refuse_unmeant_walls(const Entry& table, const Config& config) {
  if (config.coordinates != Coordinates::spherical) return;
  for (const Side side : edges) {
    const Entry wall = table[name(side)];
    if (wall["type"].is_word("periodic") || !is_unmentioned(wall)) continue;
    if (const auto doubt = doubt_about_wall(config.grid, side)) {
      wall.refuse(fmt::format(
          "is left out, so it would be a wall with u = 0 {}, or give its type if a wall is meant",
          *doubt));
    }
  }
}

void read_boundary(const Entry& root, Config& config) {
  const Entry table = root["boundary"];
  join_meridians(table, config);
  // The types come first, since a wrong pair of them would explain any other fault of a side.
  for (const Side side : edges)
    config.boundaries[side].type = table[name(side)]["type"].choice<BoundaryType>();
  enforce_geometry(root, config);
  root.enforce(validate_rings(config.boundaries));
  refuse_unmeant_walls(table, config);
  for (const Side side : edges) {
    if (has_no_area(config.grid, config.coordinates, side))
      close_side(table[name(side)], side, config);
    const WallInput& wall = config.walls[side] = read_wall(table[name(side)], config);
    config.boundaries[side] = {wall.type, wall.alpha.outline().number};
    read_parts(table[name(side)]["parts"], side, config);
  }
}

void read_regions(const Entry& table, Config& config) {
  for (const std::string& name : read_names(table)) {
    const Entry region = table[name];
    config.regions.push_back({name, read_field(region["where"], config),
                              read_field(region["value"], config),
                              region["held_at"].choice<HeldAt>()});
  }
}

void read_points(const Entry& table, Config& config) {
  for (const std::string& name : read_names(table)) {
    const Entry point = table[name];
    const auto at = point["at"].elements("[0.3, 0.5]", 2);
    config.points.push_back(
        {at[0].real(), at[1].real(), point["strength"].real(), point["at"].origin()});
  }
}

// The report lists their flows by name.
void refuse_shared_names(const Entry& root, const Config& config) {
  std::map<std::string, std::string> paths;
  const auto add = [&paths](const std::string& name, const Entry& entry) {
    const auto [first, is_new] = paths.emplace(name, entry.path());
    if (!is_new)
      entry.refuse("has the name of " + first->second + "; regions and parts each need their own");
  };
  for (const PartInput& part : config.parts)
    add(part.name, root["boundary"][name(part.side)]["parts"][part.name]);
  for (const RegionInput& region : config.regions) add(region.name, root["regions"][region.name]);
}

}  // namespace

void read_problem(const Entry& root, const PositionReader& read_positions, Config& config) {
  read_grid(root["grid"], read_positions, config);
  read_data(root["data"], config);
  read_equation(root["equation"], config);
  read_boundary(root, config);
  read_regions(root["regions"], config);
  read_points(root["points"], config);
  refuse_shared_names(root, config);
  root.enforce(validate_outline(config.outline()));
}

}  // namespace halolab
