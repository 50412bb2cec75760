#include <fmt/core.h>

#include "halolab/input/tables.hpp"

namespace halolab {
namespace {

constexpr int most_fields = 1000;
constexpr int most_levels = 1000;

std::vector<FieldGroup> read_field_groups(const Entry& table) {
  std::vector<FieldGroup> groups;
  int fields = 0;
  for (const std::string& key : table.keys()) {
    const Entry group = table[key];
    groups.push_back({static_cast<int>(group["count"].integer(1, most_fields)),
                      static_cast<int>(group["levels"].integer(1, most_levels)),
                      group["type"].choice<ValueType>()});
    fields += groups.back().count;
    if (fields > most_fields)
      table.refuse(fmt::format("can have at most {} fields in all", most_fields));
  }
  return groups.empty() ? std::vector{FieldGroup{}} : groups;
}

void check_halo(const Entry& entry, const Config& config, int radius) {
  const Halo halo = config.decomposition.halo_widths(radius);
  if (halo.x % radius != 0 || halo.y % radius != 0) {
    entry.refuse(
        fmt::format(R"(must be a multiple of workload.radius, which is {}, or "auto")", radius));
  }
  const bool x_lacks_ghosts = halo.x == 0 && periodic_x(config.boundaries);
  if (x_lacks_ghosts || (halo.y == 0 && periodic_y(config.boundaries))) {
    entry.refuse(
        fmt::format("cannot be 0 along {}, since the stencil reads across those periodic "
                    "sides",
                    x_lacks_ghosts ? 'x' : 'y'));
  }
}

}  // namespace

void read_workload(const Entry& root, Config& config) {
  const Entry table = root["workload"];
  if (!table) return;
  if (config.file.empty()) table.refuse("only the program runs a workload");
  WorkloadConfig& workload = config.workload.emplace();
  workload.steps = table["steps"].integer(1, most_iterations);
  workload.stencil = table["stencil"].choice<StencilShape>();
  workload.radius = static_cast<int>(table["radius"].integer(1, max_halo));
  constexpr std::string_view seconds = "seconds from 0 to 1, such as 2e-7";
  workload.seconds_per_cell = table["seconds_per_cell"].real(seconds);
  if (workload.seconds_per_cell < 0 || workload.seconds_per_cell > 1)
    table["seconds_per_cell"].expect(seconds);
  workload.reduce_every = table["reduce_every"].integer(0, most_iterations);
  workload.fields = read_field_groups(table["fields"]);
  config.active = read_field(table["active"], config);
  check_halo(root["decomposition"]["halo"], config, workload.radius);
}

}  // namespace halolab
