#include "halolab/solver/operator.hpp"

#include "halolab/field/for_each_cell.hpp"

namespace halolab {
namespace {

// The couplings of the lower faces along `ruler`, which runs in the direction `step`.
Field face_couplings(const Ruler& ruler, Offset step, const Field& k, const Box& known) {
  Field faces = make_face_field(k.tile(), k.halo());
  const Cells out = faces.cells();
  const Cells at = k.cells();
  const double h = ruler.finest_spacing;
  const double scale = ruler.cells == 1 ? 0.0 : 2 / (h * h);
  const Box between{{known.x.begin + step.x, known.x.end}, {known.y.begin + step.y, known.y.end}};
  for_each_cell(
      "halolab::operator::harmonic_mean", between, KOKKOS_LAMBDA(int i, int j) {
        const double before = at(i - step.x, j - step.y);
        out(i, j) = scale * before * (at(i, j) / (before + at(i, j)));
      });

  for (const int face : {0, ruler.cells}) {
    if (ruler.wall(face) == nullptr) continue;
    const Boundary wall = *ruler.wall(face);
    const int inside = face == 0 ? 0 : 1;
    const Range cell{face - inside, face - inside + 1};
    const Box beside = known.within(step.x != 0 ? Box{cell, unbounded} : Box{unbounded, cell});
    for_each_cell(
        "halolab::operator::wall", beside, KOKKOS_LAMBDA(int i, int j) {
          out(i + inside * step.x, j + inside * step.y) = wall.conductance(at(i, j), h) / h;
        });
  }
  return faces;
}

}  // namespace

Operator::Operator(const Geometry& geometry, const Box& tile, int halo, double k) {
  const Ruler& x = geometry.x;
  const Ruler& y = geometry.y;
  const Box reach = tile.grown(halo + 1);
  tables_ = {Table(reach.x, [&](int face) { return x.coupling(face, k); }),
             Table(reach.y, [&](int face) { return y.coupling(face, k); }),
             Table(reach.x, [&](int cell) { return x.width_of(cell); }),
             Table(reach.y, [&](int cell) { return y.width_of(cell); })};
  const double across_x = x.coupling(1, k) * y.width;
  const double across_y = y.coupling(1, k) * x.width;
  stencils_ = UniformStencils{tables_[0].line(),          tables_[1].line(),
                              tables_[2].line(),          tables_[3].line(),
                              {x.regular(), y.regular()}, {across_x, across_x, across_y, across_y},
                              x.coupling(1, k),           x.width};
}

Operator::Operator(const Field& west, const Field& south)
    : stencils_(VaryingStencils{west.cells(), south.cells()}), faces_{west, south} {}

Operator varying_operator(const Geometry& geometry, const Field& k) {
  const Box known = k.tile().grown(k.halo()).within(geometry.domain());
  return {face_couplings(geometry.x, {1, 0}, k, known),
          face_couplings(geometry.y, {0, 1}, k, known)};
}

}  // namespace halolab
