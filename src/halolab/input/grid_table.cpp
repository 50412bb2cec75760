#include "halolab/input/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "halolab/input/expression.hpp"
#include "halolab/solver/model/coordinates.hpp"

namespace halolab {
namespace {

std::vector<double> edges_of_formula(const Entry& entry, int cells, Constants constants) {
  constants.erase("s");
  std::vector<double> s(cells + 1);
  for (int n = 0; n <= cells; ++n) s[n] = static_cast<double>(n) / cells;
  std::vector<double> values(s.size());
  blamed_on(entry.origin(), [&] {
    const std::vector<std::string> used = free_names(entry.text());
    const auto uses = [&](const char* name) { return std::ranges::count(used, name) > 0; };
    if (uses("x") || uses("y") || !uses("s"))
      throw Error(Fault::input,
                  R"(must be an expression in s, which runs from 0 to 1, as "s^2" is)");
    Expression(entry.text(), constants, {"s"}).tabulate({s, {0.0}, values.data(), 0, {{s.data()}}});
  });
  return values;
}

std::vector<double> edges_of_list(const Entry& entry) {
  std::vector<double> values;
  for (const Entry& element : entry.elements(R"([0, 0.1, 0.5, 1], or "s^2")"))
    values.push_back(element.real());
  return values;
}

void read_edges(const Entry& entry, Along along, int cells, const PositionReader& read_positions,
                Config& config) {
  entry.enforce(validate_graded_cells(entry.path(), cells));
  AxisInput& input = component(config.axis_inputs, along);
  labels::Positions positions{.is_list = true};
  if (entry.is_table()) {
    input.positions = read_stored_array(entry, {"file", "dataset"}, config);
    positions = blamed_on(entry.origin(), [&] { return read_positions(*input.positions); });
  } else {
    positions.values =
        entry.is_text() ? edges_of_formula(entry, cells, config.constants) : edges_of_list(entry);
  }
  labels::TargetAxis target{.name = name(along).front(),
                            .axis = {cells},
                            .in_degrees = config.coordinates == Coordinates::spherical};
  blamed_on(entry.origin(), [&] { labels::lay_cells(std::move(positions), target); });
  entry.enforce(validate_axis(entry.path(), target.axis));
  component(config.grid, along) = std::move(target.axis);
  input.is_default = false;
  input.was_reversed = target.was_reversed;
}

void read_axis(const Entry& table, Along along, int cells, const PositionReader& read_positions,
               Config& config) {
  const std::string key(name(along));
  const bool has_no_extent = table[key].is_default();
  if (const Entry graded = table[key + "_edges"]) {
    if (!has_no_extent)
      graded.refuse(fmt::format("takes the place of grid.{}, so give only one of them", key));
    table.erase(key);
    return read_edges(graded, along, cells, read_positions, config);
  }
  Axis& axis = component(config.grid, along);
  const bool is_sphere = config.coordinates == Coordinates::spherical;
  if (is_sphere && has_no_extent)
    along == Along::x ? table.set(key, 0.0, full_circle)
                      : table.set(key, -pole_latitude, pole_latitude);
  const auto ends = table[key].elements("[0.0, 1.0]", 2);
  axis = {cells, ends[0].real(), ends[1].real()};
  table[key].enforce(validate_axis(table[key].path(), axis));
  component(config.axis_inputs, along).is_default = has_no_extent && !is_sphere;
}

}  // namespace

void read_grid(const Entry& table, const PositionReader& read_positions, Config& config) {
  const auto cells = table["cells"].elements("[512, 256]", 2);
  config.coordinates = table["geometry"].choice<Coordinates>();
  config.radius = table["radius"].real();
  read_axis(table, Along::x, read_count(cells[0]), read_positions, config);
  read_axis(table, Along::y, read_count(cells[1]), read_positions, config);
}

void enforce_geometry(const Entry& root, const Config& config) {
  // An axis of equal cells does not tell that it was given by its edges.
  const auto key = [&](Along along) {
    return axis_key(along, static_cast<bool>(root["grid"][fmt::format("{}_edges", name(along))]));
  };
  root.enforce(validate_coordinates(config.grid, {key(Along::x), key(Along::y)}, config.boundaries,
                                    config.coordinates, config.radius));
}

}  // namespace halolab
