#include "halolab/input/tables.hpp"

#include <fmt/core.h>

#include <map>

#include "halolab/input/expression.hpp"

namespace halolab {
namespace {

Axis read_axis(const Entry& cells, const Entry& extent) {
  const auto ends = extent.elements("[0.0, 1.0]", 2);
  const Axis axis{read_count(cells), ends[0].real(), ends[1].real()};
  extent.enforce(validate_axis(extent.path(), axis));
  return axis;
}

void read_grid(const Entry& table, Config& config) {
  const auto cells = table["cells"].elements("[512, 256]", 2);
  config.grid = {read_axis(cells[0], table["x"]), read_axis(cells[1], table["y"])};
  config.has_default_x = table["x"].is_default();
  config.has_default_y = table["y"].is_default();
  config.coordinates = table["geometry"].choice<Coordinates>();
}

void read_equation(const Entry& table, Config& config) {
  config.source = read_field(table["source"], config);
  config.coefficient = read_field(table["coefficient"], config);
  if (table["coefficient_y"]) config.coefficient_y = read_field(table["coefficient_y"], config);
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

void close_axis(const Entry& left, const Config& config) {
  if (left["type"].is_default() && left["value"].is_default()) left.set("type", "neumann");
  left.enforce(validate_symmetry_axis(
      left["type"].choice<BoundaryType>(),
      !read_field(left["value"], config).is_zero() || !left["parts"].keys().empty()));
}

void read_boundary(const Entry& root, Config& config) {
  const Entry table = root["boundary"];
  // The types come first, since a wrong pair of them would explain any other fault of a side.
  for (const Side side : edges)
    config.boundaries[side].type = table[name(side)]["type"].choice<BoundaryType>();
  root.enforce(validate_radius(config.grid, config.boundaries, config.coordinates));
  root.enforce(validate_rings(config.boundaries));
  if (has_symmetry_axis(config.grid, config.coordinates)) close_axis(table["left"], config);
  for (const Side side : edges) {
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

void read_problem(const Entry& root, Config& config) {
  read_grid(root["grid"], config);
  read_data(root["data"], config);
  read_equation(root["equation"], config);
  read_boundary(root, config);
  read_regions(root["regions"], config);
  read_points(root["points"], config);
  refuse_shared_names(root, config);
  root.enforce(validate_outline(config.outline()));
}

}  // namespace halolab
