#include "halolab/solver/operator/material.hpp"

#include "halolab/error.hpp"
#include "halolab/field/extent.hpp"
#include "halolab/solver/operator/metric.hpp"

namespace halolab {
namespace {

// Over the free cells whose value is above `floor`.
Extent extent_above(double floor, const mpi::Communicator& comm, const Box& tile,
                    const Coefficient& coefficient, const Coefficient& regions) {
  const CoefficientAt value = coefficient.at();
  const CoefficientAt region = regions.at();
  if (!coefficient.field && regions.is_zero()) {
    return value.number > floor ? Extent{value.number, value.number} : Extent{};
  }
  if (regions.is_zero() && floor < 0) return extent_of(comm, tile, value.cells);  // vectorises
  const auto counts = KOKKOS_LAMBDA(int i, int j) {
    return region(i, j) == 0 && value(i, j) > floor;
  };
  return extent_of(comm, tile, value, 1, counts);
}

void zero_below(double least, const Coefficient& k) {
  if (!k.field) return;
  const Cells value = k.field->cells();
  store_terms(
      k.field->tile(),
      KOKKOS_LAMBDA(int i, int j) { return value(i, j) < least ? 0.0 : value(i, j); }, value);
}

}  // namespace

double least_open_k(const Grid& grid) {
  const double h = std::max(grid.x.spacing(), grid.y.spacing());
  return least_coefficient * std::max(h * h, 1.0);
}

Material material_of(const mpi::Communicator& comm, const Box& tile, const Equation& equation) {
  const auto k_above = [&](double floor) {
    Extent k = extent_above(floor, comm, tile, equation.k, equation.region);
    if (equation.k_y) k.join(extent_above(floor, comm, tile, *equation.k_y, equation.region));
    return k;
  };
  Extent k = k_above(-1);
  if (const double least = least_open_k(equation.grid); k.lowest < least) {
    zero_below(least, equation.k);
    if (equation.k_y) zero_below(least, *equation.k_y);
    k = k_above(-1);
  }
  if (k.empty()) throw SharedError(Fault::input, "the regions leave no cell to solve for");
  if (k.highest == 0 ||
      (equation.k_y && extent_above(0, comm, tile, equation.k, equation.region).empty()))
    throw SharedError(Fault::input, "k is 0 in every cell that is not held");
  zero_below(least_coefficient, equation.c);
  const Extent c = extent_above(-1, comm, tile, equation.c, equation.region);
  return {.least_k = k.lowest > 0 ? k.lowest : k_above(0).lowest,
          .most_k = k.highest,
          .has_closed_faces = k.lowest == 0,
          .least_c = c.lowest,
          .most_c = c.highest,
          .has_regions = equation.regions > 0,
          .least_weight = Metric::of(equation.grid.x, equation.coordinates).of_cell(0)};
}

}  // namespace halolab
