#include "halolab/solver/borders/unreached.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "halolab/error.hpp"
#include "halolab/solver/assembly/regions.hpp"

namespace halolab {

// A region that covers a wall is meant to take its place, so only a wall behind holes counts.
std::optional<std::string> warning_of_unreached(const Level& level, const Equation& equation,
                                                const Conditions& conditions) {
  std::vector<int> meant_to_hold(conditions.count());
  for (const WallCell& cell : conditions.wall_cells()) {
    if (alpha_of(cell.wall) > 0 && cell.region == 0) meant_to_hold[cell.condition] = 1;
  }
  if (equation.regions > 0) {
    for_each_region_cell(level.tile(), HostCoefficient(equation.region), [&](int, int, int region) {
      meant_to_hold[conditions.of_region(region)] = 1;
    });
  }
  level.comm().allreduce(meant_to_hold.data(), conditions.count(), MPI_INT, MPI_MAX);

  std::vector<std::string> unreached;
  for (int n = 0; n < conditions.count(); ++n) {
    if (meant_to_hold[n] != 0 && !conditions.holds_a_cell(n))
      unreached.push_back(conditions.name_of(n));
  }
  if (unreached.empty()) return std::nullopt;
  return fmt::format(
      "{}: holds no u, since only holes (cells with k = 0) or regions lie along it, and no flow "
      "crosses a hole; open a cell beside it, or else remove it or make it a neumann side",
      fmt::join(unreached, ", "));
}

void require_flows_to_arrive(const Level& level, const Conditions& conditions, const Walls& walls,
                             const WallValues& values) {
  // The ranks take the greatest, so one face at which it arrives is enough.
  enum Flow : int { none, stopped, arrives };
  std::vector<int> flows(conditions.count(), none);
  for (const WallCell& cell : conditions.wall_cells()) {
    if (alpha_of(cell.wall) == 0 && std::abs(cell.value_in(values)) > 0)
      flows[cell.condition] = stopped;
  }
  const OuterFaces& faces = walls.faces();
  const HostArray<double> in_effect = walls.values_on_host();
  for (const Side edge : edges) {
    for (int n = faces.facing[edge].begin; n < faces.facing[edge].end; ++n) {
      if (!faces.on_host(n).anchors() && in_effect(n) != 0)
        flows[conditions.of_face(faces.on_host(n), edge)] = arrives;
    }
  }
  level.comm().allreduce(flows.data(), conditions.count(), MPI_INT, MPI_MAX);
  const auto first = std::find(flows.begin(), flows.end(), stopped);
  if (first == flows.end()) return;
  throw SharedError(Fault::input,
                    fmt::format("{}: its value is a flux, but none of it can enter, since only "
                                "holes (cells with k = 0) or regions lie along it; open a cell "
                                "beside it, or make the value 0",
                                conditions.name_of(static_cast<int>(first - flows.begin()))));
}

}  // namespace halolab
