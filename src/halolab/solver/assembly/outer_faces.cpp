#include "halolab/solver/assembly/outer_faces.hpp"

#include <vector>

namespace halolab {
namespace {

// Lists the faces that look towards one side.
class FaceFinder {
 public:
  FaceFinder(const Level& level, const Equation& equation, const HostCoefficient& region, Side edge,
             std::vector<OuterFace>& found)
      : level_(level),
        equation_(equation),
        k_(equation.k_across(edge)),
        open_(equation.k),
        region_(region),
        edge_(edge),
        h_(level.geometry().across(edge).finest_spacing),
        found_(found) {}

  void along_wall() {
    for_each_wall_face(level_, equation_, edge_,
                       [&](int i, int j, int, const WallFace& face) { add_wall(i, j, face, 0); });
  }

  void around_regions() {
    const Offset outward = offset(edge_);
    const Box& tile = level_.tile();
    for (int j = tile.y.begin; j < tile.y.end; ++j) {
      for (int i = tile.x.begin; i < tile.x.end; ++i) {
        const auto beyond = static_cast<int>(region_(i + outward.x, j + outward.y));
        if (beyond == 0) continue;
        if (equation_.held_at[beyond - 1] == HeldAt::faces) {
          add_wall(i, j, {}, beyond);
        } else {
          add_held_neighbour(i, j, beyond);
        }
      }
    }
  }

 private:
  bool conducts(int i, int j) const { return k_(i, j) > 0 && open_(i, j) > 0; }
  double weight_of(int i) const { return level_.geometry().metric.of_face(i, offset(edge_)); }

  void add_wall(int i, int j, const WallFace& face, int region) {
    if (region_(i, j) != 0 || !conducts(i, j) || weight_of(i) == 0) return;
    const Boundary& wall = face.condition;
    const double alpha = alpha_of(wall);
    const double gain = alpha > 0 ? wall.conductance(k_(i, j), h_) / h_ * (1 / alpha) : 1 / h_;
    found_.push_back({i, j, face.part, region, alpha, weight_of(i) * gain});
  }

  void add_held_neighbour(int i, int j, int region) {
    const auto [x, y] = offset(edge_);
    if (region_(i, j) != 0 || !conducts(i, j) || !conducts(i + x, j + y)) return;
    const double coupling =
        coupling_between(k_(i, j), k_(i + x, j + y), equation_.face_mean, 2 / (h_ * h_));
    found_.push_back({i, j, 0, region, 1.0, weight_of(i) * coupling});
  }

  const Level& level_;
  const Equation& equation_;
  HostCoefficient k_;
  HostCoefficient open_;
  const HostCoefficient& region_;
  Side edge_;
  double h_;
  std::vector<OuterFace>& found_;
};

}  // namespace

OuterFaces outer_faces_of(const Level& level, const Equation& equation) {
  const HostCoefficient region(equation.region);
  std::vector<OuterFace> found;
  found.reserve(2 * (std::size_t{1} * level.tile().x.size() + level.tile().y.size()));
  OuterFaces faces;
  for (const Side edge : edges) {
    const auto before = static_cast<int>(found.size());
    FaceFinder finder(level, equation, region, edge, found);
    finder.along_wall();
    if (equation.regions > 0) finder.around_regions();
    faces.facing[edge] = {before, static_cast<int>(found.size())};
  }
  faces.on_host = make_array("outer faces", found);
  faces.on_device = to_device(faces.on_host);
  return faces;
}

}  // namespace halolab
