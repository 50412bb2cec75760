#include "halolab/solver/assembly/regions.hpp"

#include <algorithm>

#include "halolab/field/array.hpp"
#include "halolab/field/for_each_cell.hpp"

namespace halolab {

Coefficient regions_without_k(const Equation& equation) {
  const std::vector<HeldAt>& held_at = equation.held_at;
  if (std::count(held_at.begin(), held_at.end(), HeldAt::centres) == 0) return equation.region;
  const DeviceArray<HeldAt> places = to_device(make_array("held at", held_at));
  const HeldAt* place = places.data();
  const Cells region = equation.region.field->cells();
  const Field marks = make_unset_field("without k", equation.region.field->tile(), 0);
  store_terms(
      marks.tile(),
      KOKKOS_LAMBDA(int i, int j) {
        const auto number = static_cast<int>(region(i, j));
        return number != 0 && place[number - 1] == HeldAt::faces ? 1.0 : 0.0;
      },
      marks.cells());
  finish_kernels();
  return {.field = marks};
}

double held_on_face(const Geometry& geometry, const Forcing& forcing, RegionFace face) {
  if (!forcing.on_region_face) return face.at_centre;
  face.i = wrapped(face.i, geometry.x.cells);
  face.j = wrapped(face.j, geometry.y.cells);
  return forcing.on_region_face(face);
}

}  // namespace halolab
