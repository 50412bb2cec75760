#include "halolab/solver/assembly/outer_faces.hpp"

#include <vector>

namespace halolab {
namespace {

// Lists the faces that look towards one side.
void find_faces(const Level& level, const Equation& equation, const HostCoefficient& region,
                Side edge, std::vector<OuterFace>& found) {
  const HostCoefficient k(equation.k_across(edge));
  const HostCoefficient open(equation.k);
  const MetricAt metric = level.geometry().metric.at_host();
  const Offset outward = offset(edge);
  const double h = level.geometry().across(edge).finest_spacing;
  const auto conducts = [&](int i, int j) { return k(i, j) > 0 && open(i, j) > 0; };

  const auto add_wall = [&](int i, int j, const WallFace& face, int beyond) {
    const double area = metric.of_face(i, j, outward);
    if (region(i, j) != 0 || !conducts(i, j) || area == 0) return;
    const double alpha = alpha_of(face.condition);
    const double width = h * metric.width(i, j, outward);
    const double gain =
        alpha > 0 ? face.condition.conductance(k(i, j), width) / h * (1 / alpha) : 1 / h;
    found.push_back({i, j, face.part, beyond, alpha, area * gain});
  };
  for_each_wall_face(level, equation, edge,
                     [&](int i, int j, int, const WallFace& face) { add_wall(i, j, face, 0); });
  if (equation.regions == 0) return;

  visit_cells(level.tile(), [&](int i, int j) {
    const int far_i = i + outward.x;
    const int far_j = j + outward.y;
    const auto beyond = static_cast<int>(region(far_i, far_j));
    if (beyond == 0) return;
    if (equation.held_at[beyond - 1] == HeldAt::faces) return add_wall(i, j, {}, beyond);
    // Where k is given on the faces, the two cells have the same.
    const double far_k = equation.k_on_face[edge] ? k(i, j) : k(far_i, far_j);
    if (region(i, j) != 0 || !conducts(i, j) || !(far_k > 0 && open(far_i, far_j) > 0)) return;
    const HalfLink own{k(i, j), metric.width(i, j, outward)};
    const HalfLink held{far_k, metric.width(far_i, far_j, outward)};
    const double coupling = coupling_between(own, held, equation.face_mean, 2 / (h * h));
    found.push_back({i, j, 0, beyond, 1.0, metric.of_face(i, j, outward) * coupling});
  });
}

}  // namespace

OuterFaces outer_faces_of(const Level& level, const Equation& equation) {
  const HostCoefficient region(equation.region);
  std::vector<OuterFace> found;
  found.reserve(2 * (std::size_t{1} * level.tile().x.size() + level.tile().y.size()));
  OuterFaces faces;
  for (const Side edge : edges) {
    const auto before = static_cast<int>(found.size());
    find_faces(level, equation, region, edge, found);
    faces.facing[edge] = {before, static_cast<int>(found.size())};
  }
  faces.on_host = make_array("outer faces", found);
  faces.on_device = to_device(faces.on_host);
  return faces;
}

}  // namespace halolab
