#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "halolab/error.hpp"
#include "halolab/solver/borders/conditions.hpp"

namespace halolab {
namespace {

std::optional<std::string> warning_of_unreached(const Conditions& conditions) {
  std::vector<std::string> unreached;
  for (int n = 0; n < conditions.count(); ++n) {
    if (conditions.hold[n] == Conditions::only_meant) unreached.push_back(conditions.names[n]);
  }
  if (unreached.empty()) return std::nullopt;
  return fmt::format(
      "{}: holds no u, since only holes (cells with k = 0), closed faces or regions lie along it, "
      "and no flow crosses those; open a cell or a face beside it, or else remove it or make it a "
      "neumann side",
      fmt::join(unreached, ", "));
}

}  // namespace

std::optional<std::string> check_reach(const Level& level, const Conditions& conditions,
                                       const Walls& walls, const WallValues& values) {
  // The ranks take the greatest, so one face at which it arrives is enough.
  enum Flow : int { none, stopped, arrives };
  std::vector<int> flows(conditions.count(), none);
  for (const WallCell& cell : conditions.wall_cells) {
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
  if (first == flows.end()) return warning_of_unreached(conditions);
  throw SharedError(Fault::input,
                    fmt::format("{}: its value is a flux, but none of it can enter, since only "
                                "holes (cells with k = 0), closed faces or regions lie along it; "
                                "open a cell or a face beside it, or make the value 0",
                                conditions.names[first - flows.begin()]));
}

}  // namespace halolab
