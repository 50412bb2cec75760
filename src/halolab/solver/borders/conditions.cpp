#include "halolab/solver/borders/conditions.hpp"

#include <fmt/core.h>

namespace halolab {
namespace {

int condition_of_wall(Side edge, int part) {
  return part != 0 ? static_cast<int>(edges.size()) + part - 1 : static_cast<int>(edge);
}

void add_names(std::vector<std::string>& names, std::string_view kind, int count,
               const std::vector<std::string>& given) {
  for (int n = 0; n < count; ++n)
    names.push_back(given.empty() ? fmt::format("{} {}", kind, n + 1) : given[n]);
}

}  // namespace

Conditions::Conditions(const Level& level, const Equation& equation, const OuterFaces& faces)
    : first_region(static_cast<int>(edges.size()) + equation.parts),
      has_regions(equation.regions > 0),
      held_at(equation.held_at) {
  for (const Side edge : edges) names.push_back(fmt::format("boundary.{}", name(edge)));
  add_names(names, "part", equation.parts, equation.part_names);
  add_names(names, "region", equation.regions, equation.region_names);
  hold.resize(names.size(), none);

  const HostCoefficient& number = faces.region;
  for (const Side edge : edges) {
    for_each_wall_face(level, equation, edge, [&](int i, int j, int along, const WallFace& face) {
      const int condition = condition_of_wall(edge, face.part);
      wall_cells.push_back(
          {i, j, edge, along, condition, face.condition, static_cast<int>(number(i, j))});
      // A region that covers a wall is meant to take its place, so only a wall behind holes counts.
      if (alpha_of(face.condition) > 0 && number(i, j) == 0) hold[condition] = only_meant;
    });
  }
  for_each_region_cell(has_regions ? level.tile() : Box{}, number, [&](int i, int j, int own) {
    hold[of_region(own)] = only_meant;
    for (const Side side : {Side::right, Side::top}) {
      const auto other = static_cast<int>(number(i + offset(side).x, j + offset(side).y));
      if (other != 0 && other != own) region_borders.push_back({i, j, side, own, other});
    }
  });
  for (const Side edge : edges) {
    for (int n = faces.facing[edge].begin; n < faces.facing[edge].end; ++n) {
      if (faces.on_host(n).anchors()) hold[of_face(faces.on_host(n), edge)] = holds;
    }
  }
  level.comm().allreduce(hold.data(), count(), MPI_INT, MPI_MAX);
}

int Conditions::of_face(const OuterFace& face, Side edge) const {
  return face.region != 0 ? of_region(face.region) : condition_of_wall(edge, face.part);
}

}  // namespace halolab
