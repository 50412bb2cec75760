#include "halolab/solver/assembly/outer_faces.hpp"

#include <vector>

namespace halolab {
namespace {

// Several sides may need the same cells of the same k, which then come to the host only once.
class KReader {
 public:
  HostCoefficient read(const Coefficient& k, const Box& cells) {
    for (const Part& part : parts_) {
      if (part.of == &k && part.cells == cells) return part.values;
    }
    parts_.push_back({&k, cells, {k, cells}});
    return parts_.back().values;
  }

 private:
  struct Part {
    const Coefficient* of;
    Box cells;
    HostCoefficient values;
  };

  std::vector<Part> parts_;
};

// Lists the faces that look towards one side.
void find_faces(const Level& level, const Equation& equation, const HostCoefficient& region,
                KReader& reader, Side edge, std::vector<OuterFace>& found) {
  const Box cells = equation.regions > 0 ? level.tile().grown(1) : cells_beside_wall(level, edge);
  const HostCoefficient k = reader.read(equation.k_across(edge), cells);
  const HostCoefficient open = reader.read(equation.k, cells);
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
  std::vector<OuterFace> found;
  found.reserve(2 * (std::size_t{1} * level.tile().x.size() + level.tile().y.size()));
  OuterFaces faces;
  faces.region = {equation.region, level.tile().grown(1)};
  KReader reader;
  for (const Side edge : edges) {
    const auto before = static_cast<int>(found.size());
    find_faces(level, equation, faces.region, reader, edge, found);
    faces.facing[edge] = {before, static_cast<int>(found.size())};
  }
  faces.on_host = make_array("outer faces", found);
  faces.on_device = to_device(faces.on_host);
  return faces;
}

}  // namespace halolab
