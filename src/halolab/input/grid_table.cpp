#include "halolab/input/tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "halolab/input/expression.hpp"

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

std::vector<double> edges_of_list(const Entry& entry, int cells) {
  const std::vector<Entry> elements = entry.elements(R"([0, 0.1, 0.5, 1], or "s^2")");
  if (std::ssize(elements) != cells + 1) {
    entry.refuse(
        fmt::format("must have {} edges for {} cells, not {}", cells + 1, cells, elements.size()));
  }
  std::vector<double> values;
  values.reserve(elements.size());
  for (const Entry& element : elements) values.push_back(element.real());
  return values;
}

Axis read_edges(const Entry& entry, int cells, const Config& config) {
  if (cells > max_graded_cells)
    entry.refuse(fmt::format("can grade at most {} cells, not {}", max_graded_cells, cells));
  return Axis::between(entry.is_text() ? edges_of_formula(entry, cells, config.constants)
                                       : edges_of_list(entry, cells));
}

// Returns whether the input leaves the extent at 0 to 1.
bool read_axis(const Entry& table, Along along, int cells, Config& config) {
  const std::string key(name(along));
  Axis& axis = component(config.grid, along);
  const bool has_no_extent = table[key].is_default();
  if (const Entry graded = table[key + "_edges"]) {
    if (!has_no_extent)
      graded.refuse(fmt::format("takes the place of grid.{}, so give only one of them", key));
    table.erase(key);
    axis = read_edges(graded, cells, config);
    graded.enforce(validate_axis(graded.path(), axis));
    return false;
  }
  const bool is_sphere = config.coordinates == Coordinates::spherical;
  if (is_sphere && has_no_extent)
    along == Along::x ? table.set(key, 0.0, 360.0) : table.set(key, -90.0, 90.0);
  const auto ends = table[key].elements("[0.0, 1.0]", 2);
  axis = {cells, ends[0].real(), ends[1].real()};
  table[key].enforce(validate_axis(table[key].path(), axis));
  return has_no_extent && !is_sphere;
}

}  // namespace

void read_grid(const Entry& table, Config& config) {
  const auto cells = table["cells"].elements("[512, 256]", 2);
  config.coordinates = table["geometry"].choice<Coordinates>();
  config.radius = table["radius"].real();
  config.has_default_x = read_axis(table, Along::x, read_count(cells[0]), config);
  config.has_default_y = read_axis(table, Along::y, read_count(cells[1]), config);
}

}  // namespace halolab
