#include "halolab/solver/operator/assembly.hpp"

#include "halolab/error.hpp"
#include "halolab/field/extent.hpp"

namespace halolab {
namespace {

// The couplings of the lower faces along `ruler`, which runs in the direction `step`.
Field face_couplings(const Ruler& ruler, Offset step, const Field& k, const Box& known) {
  Field faces = make_coupling_field(k.tile(), k.halo());
  const Cells out = faces.cells();
  const Cells at = k.cells();
  const double h = ruler.finest_spacing;
  const double scale = ruler.cells == 1 ? 0.0 : 2 / (h * h);
  const Box between{{known.x.begin + step.x, known.x.end}, {known.y.begin + step.y, known.y.end}};
  for_each_cell(
      "halolab::operator::harmonic_mean", between, KOKKOS_LAMBDA(int i, int j) {
        const double before = at(i - step.x, j - step.y);
        const double sum = before + at(i, j);
        out(i, j) = scale * before * (at(i, j) / (sum > 0 ? sum : 1.0));
      });

  for (const int face : {0, ruler.cells}) {
    if (ruler.wall(face) == nullptr) continue;
    const Boundary wall = *ruler.wall(face);
    const int inside = face == 0 ? 0 : 1;
    const Range cell{face - inside, face - inside + 1};
    const Box beside = known.within(step.x != 0 ? Box{cell, unbounded} : Box{unbounded, cell});
    for_each_cell(
        "halolab::operator::wall", beside, KOKKOS_LAMBDA(int i, int j) {
          out(i + inside * step.x, j + inside * step.y) =
              at(i, j) > 0 ? wall.conductance(at(i, j), h) / h : 0.0;
        });
  }
  return faces;
}

}  // namespace

Material material_of(const mpi::Communicator& comm, const Equation& equation) {
  if (!equation.varying_k) return {equation.uniform_k, equation.uniform_k};
  const Box& tile = equation.varying_k->tile();
  const Cells k = equation.varying_k->cells();
  const Extent all = extent_of(comm, tile, k);
  if (all.lowest > 0) return {all.lowest, all.highest};
  if (all.highest == 0) throw SharedError(Fault::input, "k is 0 in every cell");
  const auto conducts = KOKKOS_LAMBDA(int i, int j) { return k(i, j) > 0; };
  return {extent_of(comm, tile, k, 1, conducts).lowest, all.highest, /*has_holes=*/true};
}

Operator assemble(Level& level, const Equation& equation) {
  const Geometry& geometry = level.geometry();
  if (!equation.varying_k) return {geometry, level.tile(), level.halo(), {equation.uniform_k}};
  const Field& k = *equation.varying_k;
  level.exchange(k);
  const Box known = k.tile().grown(k.halo()).within(geometry.domain());
  return Operator({face_couplings(geometry.x, {1, 0}, k, known),
                   face_couplings(geometry.y, {0, 1}, k, known),
                   make_field("no sinks", {known.x.grown(1), {0, 1}}, 0)});
}

}  // namespace halolab
