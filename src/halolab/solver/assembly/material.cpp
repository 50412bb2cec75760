#include "halolab/solver/assembly/material.hpp"

#include <fmt/core.h>

#include "halolab/error.hpp"
#include "halolab/field/extent.hpp"
#include "halolab/field/for_each_cell.hpp"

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

// The couplings, k / h², must lie well inside the range of doubles. A field may fall below that
// range only where it is negligible beside its largest value, as in the tail of a Gaussian.
void require_representable(const Outline& outline, const Extent& positive_k,
                           const std::function<Along(double k)>& direction_with) {
  constexpr double negligible = 1e-100;
  const double least = least_open_k(outline);
  const double h = std::min({outline.spacing(Along::x), outline.spacing(Along::y), 1.0});
  const double most = h * h / least_coefficient;
  const auto is_tiny_number = [&](Along along) {
    const double k = outline.k_along(along).second.number;
    return k > 0 && k < least;
  };
  const bool too_small =
      positive_k.lowest < least && (negligible * positive_k.highest < least ||
                                    is_tiny_number(Along::x) || is_tiny_number(Along::y));
  if (!too_small && positive_k.highest <= most) return;
  const double worst = too_small ? positive_k.lowest : positive_k.highest;
  throw SharedError(
      Fault::input,
      fmt::format("equation.{}: k reaches {:g}, but on cells of {:g} by {:g} doubles can hold the "
                  "flows only for a k from {:g} to {:g}; choose other units",
                  outline.k_along(direction_with(worst)).first, worst, outline.spacing(Along::x),
                  outline.spacing(Along::y), least, most));
}

}  // namespace

double least_open_k(const Outline& outline) {
  const double h = std::max(outline.spacing(Along::x), outline.spacing(Along::y));
  return least_coefficient * std::max(h * h, 1.0);
}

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

Material material_of(const mpi::Communicator& comm, const Box& tile, const Equation& equation,
                     const Metric& metric) {
  const Coefficient without_k = regions_without_k(equation);
  const Outline outline = equation.outline();
  const std::vector<Side> sides = equation.sides_with_own_k();
  const auto k_above = [&](double floor) {
    Extent k;
    for (const Side side : sides)
      k.join(extent_above(floor, comm, tile, equation.k_across(side), without_k));
    return k;
  };
  Extent k = k_above(-1);
  Extent positive_k = k.lowest > 0 ? k : k_above(0);
  require_representable(outline, positive_k, [&](double extreme) {
    Extent of_x = extent_above(0, comm, tile, equation.k_across(Side::left), without_k);
    of_x.join(extent_above(0, comm, tile, equation.k_across(Side::right), without_k));
    return extreme == of_x.lowest || extreme == of_x.highest ? Along::x : Along::y;
  });
  if (const double least = least_open_k(outline); positive_k.lowest < least) {
    for (const Side side : sides) zero_below(least, equation.k_across(side));
    k = k_above(-1);
    positive_k = k_above(0);
  }
  const bool is_all_of_k = sides.size() == 1 && equation.regions == 0;
  const Extent in_free_cells =
      is_all_of_k ? k : extent_above(-1, comm, tile, equation.k, equation.region);
  if (in_free_cells.empty())
    throw SharedError(Fault::input, "the regions leave no cell to solve for");
  if (in_free_cells.highest == 0 || positive_k.empty())
    throw SharedError(Fault::input, "k is 0 in every cell that is not held");
  zero_below(least_coefficient, equation.c);
  const Extent c = extent_above(-1, comm, tile, equation.c, equation.region);
  return {.least_k = positive_k.lowest,
          .most_k = k.highest,
          .has_closed_faces = k.lowest == 0,
          .least_c = c.lowest,
          .most_c = c.highest,
          .has_regions = equation.regions > 0,
          .least_weight = metric.least_weight,
          .least_coupling = metric.least_coupling,
          .most_coupling = metric.most_coupling};
}

}  // namespace halolab
