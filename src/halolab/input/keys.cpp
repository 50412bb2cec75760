#include "halolab/input/keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "halolab/input/spelling.hpp"
#include "halolab/mesh/side.hpp"

namespace halolab {
namespace {

std::vector<InputKey> keys_outside_boundary() {
  return {
      {"grid.cells", ""},
      {"grid.x", "[0.0, 1.0]"},
      {"grid.y", "[0.0, 1.0]"},
      {"grid.x_edges", ""},
      {"grid.y_edges", ""},
      {"grid.geometry", R"("planar")"},
      {"grid.radius", "1"},
      {"constants", ""},
      {"data", ""},
      {"equation.source", "0"},
      {"equation.coefficient", "1"},
      {"equation.coefficient_y", ""},
      {"equation.face_coefficient_x", ""},
      {"equation.face_coefficient_y", ""},
      {"equation.reaction", "0"},
      {"equation.face_mean", R"("harmonic")"},
      {"equation.remove_mean", R"("auto")"},
      {"equation.exact", ""},
      {"regions.NAME.where", ""},
      {"regions.NAME.value", "0"},
      {"regions.NAME.held_at", R"("faces")"},
      {"points.NAME.at", ""},
      {"points.NAME.strength", ""},
      {"decomposition.tiles", R"("auto")"},
      {"decomposition.x_cells", ""},
      {"decomposition.y_cells", ""},
      {"decomposition.halo", R"("auto")"},
      {"decomposition.placement", R"("rows")"},
      {"decomposition.distribute", R"("auto")"},
      {"decomposition.memory_limit", R"("auto")"},
      {"exchange.mode", R"("nonblocking")"},
      {"exchange.modes.NAME.steps", ""},
      {"exchange.packing", R"("auto")"},
      {"exchange.corners", R"("auto")"},
      {"exchange.wait", R"("auto")"},
      {"exchange.deadlock_after", "2.0"},
      {"exchange.gpu_aware", R"("auto")"},
      {"solver.method", R"("auto")"},
      {"solver.preconditioner", R"("multigrid")"},
      {"solver.tolerance", "1e-8"},
      {"solver.absolute_tolerance", "0"},
      {"solver.max_iterations", R"("auto")"},
      {"solver.check_every", R"("auto")"},
      {"solver.omega", R"("auto")"},
      {"solver.initial", "0"},
      {"output.file", ""},
      {"output.fields", R"(["u"])"},
      {"output.write", R"("parallel")"},
      {"checkpoint.file", ""},
      {"checkpoint.every_seconds", R"("auto")"},
      {"workload.steps", "100"},
      {"workload.stencil", R"("star")"},
      {"workload.radius", "1"},
      {"workload.seconds_per_cell", "0"},
      {"workload.reduce_every", "0"},
      {"workload.active", "1"},
      {"workload.fields.NAME.count", "1"},
      {"workload.fields.NAME.levels", "1"},
      {"workload.fields.NAME.type", R"("float64")"},
  };
}

std::vector<InputKey> list_keys() {
  std::vector<InputKey> keys = keys_outside_boundary();
  for (const Side side : edges) {
    const std::string whole = fmt::format("boundary.{}.", name(side));
    for (const std::string& table : {whole, whole + "parts.NAME."}) {
      keys.push_back({table + "type", R"("dirichlet")"});
      keys.push_back({table + "value", "0"});
      keys.push_back({table + "alpha", ""});
    }
    keys.push_back({whole + "parts.NAME.where", ""});
  }
  return keys;
}

}  // namespace

const std::vector<InputKey>& input_keys() {
  static const std::vector<InputKey> keys = list_keys();
  return keys;
}

std::vector<std::string> keys_inside(std::string_view table) {
  const std::string prefix = table.empty() ? "" : std::string(table) + ".";
  std::vector<std::string> inside;
  for (const InputKey& key : input_keys()) {
    if (!key.path.starts_with(prefix)) continue;
    const std::string rest = key.path.substr(prefix.size());
    const std::string first = rest.substr(0, rest.find('.'));
    if (std::find(inside.begin(), inside.end(), first) == inside.end()) inside.push_back(first);
  }
  return inside;
}

std::string advice_on_key(std::string_view table, std::string_view key) {
  const std::vector<std::string> here = keys_inside(table);
  if (table == "regions.NAME" && (normalised(key) == "type" || normalised(key) == "alpha"))
    return "a region always holds u at its value, so it has only where, value and held_at. Heat "
           "one with equation.source, or insulate it with an equation.coefficient of 0";
  if (!closest(key, here) && !table.ends_with(any_name)) {
    // Perhaps the key is right, and under the wrong table.
    const std::string ending = "." + normalised(key);
    for (const InputKey& other : input_keys()) {
      if (other.path.ends_with(ending)) return "did you mean \"" + other.path + "\"?";
    }
  }
  return suggestion(key, here);
}

}  // namespace halolab
