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
    : first_region_(static_cast<int>(edges.size()) + equation.parts) {
  for (const Side edge : edges) names_.push_back(fmt::format("boundary.{}", name(edge)));
  add_names(names_, "part", equation.parts, equation.part_names);
  add_names(names_, "region", equation.regions, equation.region_names);

  const HostCoefficient region(equation.region);
  holds_a_cell_.resize(names_.size());
  for (const Side edge : edges) {
    list_wall_cells(level, equation, edge, region);
    for (int n = faces.facing[edge].begin; n < faces.facing[edge].end; ++n) {
      if (faces.on_host(n).anchors()) holds_a_cell_[of_face(faces.on_host(n), edge)] = 1;
    }
  }
  level.comm().allreduce(holds_a_cell_.data(), count(), MPI_INT, MPI_MAX);
}

int Conditions::of_face(const OuterFace& face, Side edge) const {
  return face.region != 0 ? of_region(face.region) : condition_of_wall(edge, face.part);
}

void Conditions::list_wall_cells(const Level& level, const Equation& equation, Side edge,
                                 const HostCoefficient& region) {
  for_each_wall_face(level, equation, edge, [&](int i, int j, int along, const WallFace& face) {
    wall_cells_.push_back({i, j, edge, along, condition_of_wall(edge, face.part), face.condition,
                           static_cast<int>(region(i, j))});
  });
}

}  // namespace halolab
