#include "halolab/input/tables.hpp"

#include <fmt/core.h>

#include "halolab/input/spelling.hpp"

namespace halolab {
namespace {

constexpr std::string_view zero_or_more = "a number, 0 or more";

TileCounts read_tiles(const Entry& entry) {
  if (entry.is_array()) {
    const auto counts = entry.elements("[4, 2]", 2);
    return {read_count(counts[0]), read_count(counts[1])};
  }
  const auto tiles = entry.is_text() ? parse_tiles(normalised(entry.text())) : std::nullopt;
  if (!tiles) entry.expect(R"("auto", "rows", "columns", or counts such as "4x2" or [4, 2])");
  return *tiles;
}

// `tiles` is the count that the tiles key gives this direction, or zero.
std::vector<int> read_widths(const Entry& entry, const Axis& axis, int tiles) {
  std::vector<int> widths;
  if (!entry) return widths;
  for (const Entry& width : entry.elements("[200, 312]")) widths.push_back(read_count(width));
  entry.enforce(validate_widths(entry.path(), widths, axis));
  if (tiles != 0 && tiles != static_cast<int>(widths.size())) {
    entry.refuse(
        fmt::format("has {} width(s), but decomposition.tiles asks for {}", widths.size(), tiles));
  }
  return widths;
}

void read_halo(const Entry& entry, DecompositionConfig& result) {
  if (!entry.is_array()) {
    if (const auto width = entry.integer_or_auto(1, max_halo))
      result.halo = static_cast<int>(*width);
    return;
  }
  const auto widths = entry.elements("[2, 1]", 2);
  const Halo halo(static_cast<int>(widths[0].integer(0, max_halo)),
                  static_cast<int>(widths[1].integer(0, max_halo)));
  if (halo == 0) entry.refuse("must be at least 1 along x or y");
  if (halo.x == halo.y) result.halo = halo.x;
  if (halo.x != halo.y) result.unequal_halo = {halo, entry.origin()};
}

DecompositionConfig read_decomposition(const Entry& table, const Config& config) {
  DecompositionConfig result;
  if (!config.file.empty()) result.grid_origin = config.file.string();
  result.tiles = read_tiles(table["tiles"]);
  result.x_cells = read_widths(table["x_cells"], config.grid.x, result.tiles.px);
  result.y_cells = read_widths(table["y_cells"], config.grid.y, result.tiles.py);
  read_halo(table["halo"], result);
  result.placement = table["placement"].choice<TilePlacement>();
  result.distribute = table["distribute"].choice<Distribute>();
  result.checks_memory = table["memory_limit"].choice({"auto", "none"}) == 0;
  for (const char* key : {"tiles", "y_cells", "x_cells"}) {
    if (table[key]) result.origin = table[key].origin();
  }
  return result;
}

SolverOptions read_solver(const Entry& table) {
  SolverOptions result;
  result.method = table["method"].choice<Method>();
  result.preconditioner = table["preconditioner"].choice<Preconditioner>();
  result.tolerance = table["tolerance"].real(zero_or_more);
  result.absolute_tolerance = table["absolute_tolerance"].real(zero_or_more);
  result.max_iterations = table["max_iterations"].integer_or_auto(0, most_iterations);
  result.check_every = table["check_every"].integer_or_auto(1, most_iterations);
  if (const Entry omega = table["omega"]; !omega.is_word("auto"))
    result.omega = omega.real(R"(a number between 0 and 2, or "auto")");
  table.enforce(validate_options(result));
  return result;
}

OutputConfig read_output(const Entry& table, const Config& config) {
  if (!table["file"]) table.set("file", config.file.stem().string() + ".out.h5");
  OutputConfig result{read_path(table["file"]), {Quantity::u}};
  for (const Entry& entry : table["fields"].elements(R"(["u", "flux"])")) {
    const auto quantity = entry.choice<Quantity>();
    if (quantity == Quantity::error && !config.exact)
      entry.refuse(R"("error" needs equation.exact)");
    if (!result.has(quantity)) result.fields.push_back(quantity);
  }
  result.gather = table["write"].choice({"parallel", "gather"}) == 1;
  return result;
}

CheckpointConfig read_checkpoint(const Entry& table, const OutputConfig& output) {
  CheckpointConfig result{output.file};
  if (table["file"]) {
    result.file = read_path(table["file"]);
  } else if (!result.file.empty()) {
    // Any other ending stays, or "case.1" and "case.2" would share a checkpoint.
    if (result.file.extension() == ".h5") result.file.replace_extension();
    result.file += ".checkpoint.h5";
  }
  const Entry interval = table["every_seconds"];
  if (interval.is_word("auto")) {
    constexpr double ten_minutes = 600;  // as much as a failed node or a SIGKILL may cost
    result.every_seconds = result.file.empty() ? 0.0 : ten_minutes;
    return result;
  }
  result.every_seconds = interval.real(zero_or_more);
  if (result.every_seconds < 0) interval.expect(zero_or_more);
  if (result.file.empty() && result.every_seconds > 0)
    interval.refuse("needs a checkpoint.file to write to");
  return result;
}

}  // namespace

void read_run(const Entry& root, Config& config) {
  config.decomposition = read_decomposition(root["decomposition"], config);
  config.exchange = read_exchange(root["exchange"]);
  config.solver = read_solver(root["solver"]);
  config.initial = read_field(root["solver"]["initial"], config);
  config.output = read_output(root["output"], config);
  config.checkpoint = read_checkpoint(root["checkpoint"], config.output);
}

}  // namespace halolab
