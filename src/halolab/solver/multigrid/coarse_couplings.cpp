#include "halolab/solver/multigrid/coarse_couplings.hpp"

#include <algorithm>

#include "halolab/field/for_each_cell.hpp"

namespace halolab {

void restrict_couplings(const VaryingStencils& stencils, const Geometry& fine,
                        const Geometry& coarse, const Transfer& transfer, Offset step,
                        const Box& cells, const Field& lower, const Field& upper) {
  if (cells.empty()) return;
  const bool along_x = step.x != 0;
  const Ruler& from = along_x ? fine.x : fine.y;
  const Ruler& to = along_x ? coarse.x : coarse.y;
  const AxisTransfer normal = along_x ? transfer.x : transfer.y;
  const AxisTransfer tangent = along_x ? transfer.y : transfer.x;
  const Range range = along_x ? cells.x : cells.y;
  const Range faces{range.begin, range.end + 1};

  // A face is two resistances in series: the material's, which grows with the distance between
  // centres, and at a Robin wall the film's, 1 / alpha, which does not.
  const Table stretches(faces, [&](int face) {
    const int fine_face = normal.halves ? std::min(2 * face, from.cells) : face;
    return to.distance(face) / from.distance(fine_face);
  });
  const Table films(faces, [&](int face) {
    const Boundary* wall = to.wall(face);
    const bool robin = wall != nullptr && wall->type == BoundaryType::robin;
    return robin ? to.finest_spacing / wall->alpha : 0.0;
  });
  const Table lengths(tangent.children(along_x ? cells.y : cells.x),
                      [&](int cell) { return (along_x ? fine.y : fine.x).width_of(cell); });

  const Line stretch = stretches.line();
  const Line film = films.line();
  const Line length = lengths.line();
  const Cells fine_faces = along_x ? stencils.west : stencils.south;
  const int last_face = to.cells;
  const double keep = to.periodic() && to.cells == 1 ? 0.0 : 1.0;  // a cell and itself
  const Cells lower_faces = lower.cells();
  const Cells upper_faces = upper.cells();
  for_each_cell(
      "halolab::multigrid::couplings", cells, KOKKOS_LAMBDA(int i, int j) {
        const int cell = along_x ? i : j;
        const int beside = along_x ? j : i;
        const Range children = normal.children({cell, cell + 1});
        const Range pieces = tangent.children({beside, beside + 1});
        const auto coupling = [&](int face, int fine_face) {
          double sum = 0.0;
          for (int n = pieces.begin; n < pieces.end; ++n) {
            const double c = along_x ? fine_faces(fine_face, n) : fine_faces(n, fine_face);
            sum += c / (stretch(face) + (1 - stretch(face)) * c * film(face) / length(n));
          }
          return keep * sum;
        };
        lower_faces(i, j) = coupling(cell, children.begin);
        upper_faces(i, j) = cell + 1 == last_face ? coupling(cell + 1, children.end) : 0.0;
      });
}

Field joined_faces(const Geometry& geometry, Offset step, const Field& lower, const Field& upper) {
  Field faces = make_coupling_field(lower.tile(), lower.halo());
  const Box known = lower.tile().grown(lower.halo());
  copy(lower, faces, known);
  if ((step.x != 0 ? geometry.x : geometry.y).periodic()) return faces;

  const Box last = step.x != 0 ? Box{{geometry.x.cells - 1, geometry.x.cells}, unbounded}
                               : Box{unbounded, {geometry.y.cells - 1, geometry.y.cells}};
  const Cells from = upper.cells();
  const Cells to = faces.cells();
  for_each_cell(
      "halolab::multigrid::upper_wall", known.within(last),
      KOKKOS_LAMBDA(int i, int j) { to(i + step.x, j + step.y) = from(i, j); });
  return faces;
}

}  // namespace halolab
