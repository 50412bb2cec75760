#include "halolab/solver/null_space/balance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "halolab/error.hpp"

namespace halolab {
namespace {

// Both are shares of the source's magnitude. The first covers data in single precision.
constexpr double explained_by_rounding = 1e-6;
constexpr double worth_a_warning = 1e-3;

// A source may cancel the flux through the wall beside it, and the rounding is then that of both.
Imbalances imbalances_of(const Level& level, const Walls& walls, Pockets& pockets,
                         const System& system, const Totals& totals) {
  if (!pockets.has_holes()) {
    const double through_walls =
        walls.gross_flow_of_values(/*of_anchors=*/false) / level.geometry().cell_volume();
    const double gross = std::max(totals.sum_of_magnitudes, through_walls);
    return {.of_main = gross > 0 ? std::abs(totals.sum) / gross : 0.0};
  }
  const Cells b = system.b.cells();
  store_terms(
      level.tile(), KOKKOS_LAMBDA(int i, int j) { return fabs(b(i, j)); }, system.spare.cells());
  walls.raise_to_neumann_values(system.spare);
  return pockets.imbalances(system.b, system.spare);
}

std::string off_by(double imbalance) {
  return fmt::format(
      "the source does not balance the flow through the sides, by {:.3g}% of their magnitude",
      100 * imbalance);
}

}  // namespace

std::optional<double> check_balance(const Level& level, RemoveMean remove_mean, const Walls& walls,
                                    Pockets& pockets, const System& system, const Totals& totals) {
  if (remove_mean == RemoveMean::always) return std::nullopt;
  const auto [of_main, worst_other] = imbalances_of(level, walls, pockets, system, totals);
  const Geometry& geometry = level.geometry();
  if (worst_other.value > explained_by_rounding) {
    throw SharedError(
        Fault::input,
        fmt::format(
            "there is no steady state: cell i = {}, j = {} lies in a pocket that cells or faces "
            "with k = 0 cut off from everything that holds u, and in it {}; make the source 0 "
            "there, or k, or set equation.remove_mean = true to remove each pocket's mean",
            worst_other.index % geometry.x.cells, worst_other.index / geometry.x.cells,
            off_by(worst_other.value)));
  }
  if (remove_mean == RemoveMean::never && of_main > explained_by_rounding) {
    throw SharedError(Fault::input,
                      fmt::format("there is no steady state: no side fixes u, and {}; balance it, "
                                  "or set equation.remove_mean = true to remove its mean",
                                  off_by(of_main)));
  }
  // A uniform background is the custom in a periodic box, as in self-gravity.
  if (of_main < worth_a_warning || (geometry.x.periodic() && geometry.y.periodic()))
    return std::nullopt;
  return of_main;
}

std::string imbalance_warning(double imbalance, double mean_removed) {
  return fmt::format(
      "no side fixes u, and {}: its mean excess of {:.6g} was removed; set equation.remove_mean = "
      "true if that is meant, or false to have it refused",
      off_by(imbalance), mean_removed);
}

}  // namespace halolab
