#include "halolab/input/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "halolab/input/data_format.hpp"
#include "halolab/input/expression.hpp"
#include "halolab/input/layout.hpp"
#include "halolab/input/spelling.hpp"

namespace halolab {
namespace {

constexpr std::int64_t most_iterations = 1'000'000'000'000'000;

int read_count(const Entry& entry) {
  return static_cast<int>(entry.integer(1, max_cells_per_axis));
}

std::filesystem::path read_path(const Entry& entry) {
  const std::string text = entry.text();
  if (text.find('\0') != std::string::npos) entry.expect("a file's name");
  return text;
}

Axis read_axis(const Entry& cells, const Entry& extent) {
  const auto ends = extent.elements("[0.0, 1.0]", 2);
  const Axis axis{read_count(cells), ends[0].real(), ends[1].real()};
  if (axis.lower >= axis.upper) {
    extent.refuse(fmt::format("must go from low to high, not {} to {}", axis.lower, axis.upper));
  }
  // The operator divides by the square of the spacing.
  if (axis.spacing() < 1e-100 || axis.spacing() > 1e100) {
    extent.refuse(fmt::format("gives cells {:g} wide, outside 1e-100 to 1e100; use other units",
                              axis.spacing()));
  }
  return axis;
}

Grid read_grid(const Entry& table) {
  const auto cells = table["cells"].elements("[512, 256]", 2);
  return {read_axis(cells[0], table["x"]), read_axis(cells[1], table["y"])};
}

// Asking for a dataset would not help somebody whose file has none to name.
void refuse_other_format(const Entry& entry, const std::filesystem::path& file) {
  if (const auto advice = conversion_advice(file)) {
    entry.refuse(fmt::format("cannot read {}: {}", file.string(), *advice));
  }
}

StoredArray read_stored_array(const Entry& table, const Config& config) {
  const std::vector<std::string> known{"file", "dataset", "axes"};
  for (const std::string& key : table.keys()) {
    if (std::find(known.begin(), known.end(), key) == known.end()) {
      table[key].refuse("unknown key; " + suggestion(key, known));
    }
  }
  const std::filesystem::path given = read_path(table["file"]);
  if (given.empty()) table["file"].expect("the name of an HDF5 file");
  const std::filesystem::path file = config.file.parent_path() / given;
  if (!table["dataset"]) refuse_other_format(table, file);
  StoredArray array{file, table["dataset"].text()};
  if (table["axes"]) array.axes = table["axes"].choice<AxisOrder>();
  table.set("file", std::filesystem::absolute(array.file).string());
  return array;
}

FieldInput read_field(const Entry& entry, const Config& config) {
  if (entry.is_table()) return {read_stored_array(entry, config), entry.origin()};
  const bool varies = entry.is_text() && entry.blamed_for([&] {
    const Expression expression(entry.text(), config.constants);
    return expression.uses_x() || expression.uses_y();
  });
  if (varies) return {Formula{entry.text()}, entry.origin()};
  return {entry.real(R"(a finite number, an expression or { file = "...", dataset = "..." })"),
          entry.origin()};
}

void read_equation(const Entry& table, Config& config) {
  config.source = read_field(table["source"], config);
  config.coefficient = read_field(table["coefficient"], config);
  if (!config.varying_k()) table["coefficient"].positive();
  if (table["exact"]) config.exact = read_field(table["exact"], config);
}

void read_side(const Entry& table, Side side, Config& config) {
  Boundary& boundary = config.boundaries[side];
  boundary.type = table["type"].choice<BoundaryType>();
  config.wall_values[side] = read_field(table["value"], config);
  if (boundary.type == BoundaryType::robin) {
    boundary.alpha = table["alpha"].positive();
  } else if (table["alpha"]) {
    table["alpha"].refuse(R"(only a side with type = "robin" has an alpha)");
  }
  if (boundary.type == BoundaryType::periodic && !config.wall_values[side].is_zero()) {
    table["value"].refuse("a periodic side has no value");
  }
}

void read_boundary(const Entry& table, Config& config) {
  for (const Side side : edges) read_side(table[name(side)], side, config);
  for (const Side side : edges) {
    if (config.boundaries[side].type == BoundaryType::periodic &&
        config.boundaries[opposite(side)].type != BoundaryType::periodic) {
      table[name(side)]["type"].refuse(
          fmt::format("is periodic, so boundary.{} must be periodic too", name(opposite(side))));
    }
  }
}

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
std::vector<int> read_widths(const Entry& entry, int cells, int tiles) {
  std::vector<int> widths;
  if (!entry) return widths;
  for (const Entry& width : entry.elements("[200, 312]")) widths.push_back(read_count(width));
  const std::int64_t total = std::accumulate(widths.begin(), widths.end(), std::int64_t{0});
  if (total != cells) {
    entry.refuse(fmt::format("must add up to the grid's {} cells, not {}", cells, total));
  }
  if (tiles != 0 && tiles != static_cast<int>(widths.size())) {
    entry.refuse(
        fmt::format("has {} width(s), but decomposition.tiles asks for {}", widths.size(), tiles));
  }
  return widths;
}

DecompositionConfig read_decomposition(const Entry& table, const Grid& grid) {
  DecompositionConfig result;
  result.tiles = read_tiles(table["tiles"]);
  result.x_cells = read_widths(table["x_cells"], grid.x.cells, result.tiles.px);
  result.y_cells = read_widths(table["y_cells"], grid.y.cells, result.tiles.py);
  if (const auto halo = table["halo"].integer_or_auto(1, max_halo)) {
    result.halo = static_cast<int>(*halo);
  }
  result.placement = table["placement"].choice<TilePlacement>();
  result.distribute = table["distribute"].choice<Distribute>();
  result.checks_memory = table["memory_limit"].choice({"auto", "none"}) == 0;
  for (const char* key : {"tiles", "y_cells", "x_cells"}) {
    if (table[key]) result.origin = table[key].origin();
  }
  return result;
}

ExchangeConfig read_exchange(const Entry& table) {
  ExchangeConfig result;
  result.options.mode = table["mode"].choice<Mode>();
  result.options.packing = table["packing"].choice<Packing>();
  result.options.gpu_aware = table["gpu_aware"].boolean_or_auto();
  table["wait"].choice({"auto", "block", "poll"});
  result.wait = from_name<mpi::Waiting>(normalised(table["wait"].text()));
  const Entry patience = table["deadlock_after"];
  result.deadlock_after.reset();
  if (!patience.is_word("never")) {
    result.deadlock_after = patience.positive(R"(seconds above 0, or "never")");
  }
  return result;
}

SolverOptions read_solver(const Entry& table) {
  SolverOptions result;
  result.method = table["method"].choice<Method>();
  result.preconditioner = table["preconditioner"].choice<Preconditioner>();
  result.tolerance = table["tolerance"].non_negative();
  result.absolute_tolerance = table["absolute_tolerance"].non_negative();
  result.max_iterations = table["max_iterations"].integer_or_auto(0, most_iterations);
  result.check_every = table["check_every"].integer_or_auto(1, most_iterations);
  if (const Entry omega = table["omega"]; !omega.is_word("auto")) {
    constexpr std::string_view wanted = R"(a number between 0 and 2, or "auto")";
    result.omega = omega.positive(wanted);
    if (*result.omega >= 2) omega.expect(wanted);
  }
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
  CheckpointConfig result{output.file, table["every_seconds"].non_negative()};
  if (table["file"]) {
    result.file = read_path(table["file"]);
  } else if (!result.file.empty()) {
    // Any other ending stays, or "case.1" and "case.2" would share a checkpoint.
    if (result.file.extension() == ".h5") result.file.replace_extension();
    result.file += ".checkpoint.h5";
  }
  if (result.file.empty() && result.every_seconds > 0) {
    table["every_seconds"].refuse("needs a checkpoint.file to write to");
  }
  return result;
}

}  // namespace

void read_tables(const Entry& root, Config& config) {
  config.grid = read_grid(root["grid"]);
  read_equation(root["equation"], config);
  read_boundary(root["boundary"], config);
  config.decomposition = read_decomposition(root["decomposition"], config.grid);
  config.exchange = read_exchange(root["exchange"]);
  config.solver = read_solver(root["solver"]);
  config.initial = read_field(root["solver"]["initial"], config);
  config.output = read_output(root["output"], config);
  config.checkpoint = read_checkpoint(root["checkpoint"], config.output);
}

}  // namespace halolab
