#include "halolab/session/face_coefficients.hpp"

#include <fmt/core.h>

#include <cfloat>

#include "halolab/exchange/field_exchanger.hpp"
#include "halolab/field/statistics.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

std::string place_of_face(const Grid& grid, Along along, int i, int j) {
  return fmt::format("face i = {}, j = {} (x = {:g}, y = {:g})", i, j,
                     along == Along::x ? grid.x.edge(i) : grid.x.centre(i),
                     along == Along::y ? grid.y.edge(j) : grid.y.centre(j));
}

void require_allowed(const Grid& grid, const Field& given, Along along, const Blame& blame) {
  const auto wrong = copy_allowed(given.cells(), given, Allowed::not_negative, {});
  if (!wrong) return;
  const std::string fault =
      fmt::format("is {} on {}; it must be finite, and 0 or more", value_text(wrong->value),
                  place_of_face(grid, along, wrong->i, wrong->j));
  throw Error(Fault::input, blame({face_coefficient_of(along), fault, 0, wrong}));
}

// An expression such as sin(2*pi*x) differs by rounding at the two ends, as may data in floats.
void require_one_value(const Grid& grid, const Box& faces, Cells own, Cells other, double most_k,
                       Along along, const Blame& blame) {
  const double negligible = 8 * DBL_EPSILON * most_k;
  const int nx = faces.x.end;
  const mpi::Located first = locate_largest(
      "halolab::problem::shared_faces", faces, nx, KOKKOS_LAMBDA(int i, int j) {
        const double larger = fmax(own(i, j), other(i, j));
        return fabs(own(i, j) - other(i, j)) > fmax(1e-6 * larger, negligible) ? 1.0 : 0.0;
      });
  if (!(first.value > 0)) return;
  const auto i = static_cast<int>(first.index % nx);
  const auto j = static_cast<int>(first.index / nx);
  const bool ends_ring = component(faces, along).begin == component(grid, along).cells;
  const std::string fault =
      fmt::format("is {} on {}, but {} {}; give it one value", value_on_host(own, i, j),
                  place_of_face(grid, along, i, j), value_on_host(other, i, j),
                  ends_ring ? fmt::format("at the {}, which is the same face of a periodic grid",
                                          name(lower_side(along)))
                            : "in the next tile, which shares that face");
  throw Error(Fault::input, blame({face_coefficient_of(along), fault}));
}

}  // namespace

void add_face_coefficient(const mpi::Communicator& comm, const Distribution& distribution,
                          const Field& given, Along along, const Blame& blame, Equation& equation) {
  const Grid& grid = equation.grid;
  const Box tile = distribution.decomposition.tile(comm.rank());
  const Side upper = upper_side(along);
  Field on_lower;
  Field on_upper;
  mpi::agree(comm, [&] {
    require_allowed(grid, given, along, blame);
    on_lower = make_unset_field("k on lower faces", tile, distribution.halo);
    on_upper = make_unset_field("k on upper faces", tile, distribution.halo);
  });
  copy(given, on_lower, tile);
  const ExchangeOptions safe{.gpu_aware = distribution.exchange.gpu_aware};
  FieldExchanger(comm, distribution.decomposition, distribution.halo, Ghosts::without_corners, safe)
      .exchange(on_lower);

  const double most_k = max_magnitude(comm, given);
  const bool ends_at_wall = equation.boundaries[upper].type != BoundaryType::periodic &&
                            !cells_along(grid, tile, upper).empty();
  const Box shared = ends_at_wall ? Box{} : ghosts(tile, upper, 1);
  mpi::agree(comm, [&] {
    require_one_value(grid, shared, given.cells(), on_lower.cells(), most_k, along, blame);
  });
  copy(on_lower, given, shared);
  const Cells face = given.cells();
  const Offset step = offset(upper);
  store_terms(
      tile, KOKKOS_LAMBDA(int i, int j) { return face(i + step.x, j + step.y); }, on_upper.cells());
  finish_kernels();
  equation.k_on_face[lower_side(along)] = Coefficient{.field = on_lower};
  equation.k_on_face[upper] = Coefficient{.field = on_upper};
}

}  // namespace halolab
