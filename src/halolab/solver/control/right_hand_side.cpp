#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#include "halolab/field/statistics.hpp"
#include "halolab/solver/control/start.hpp"
#include "halolab/solver/level/compensated_sum.hpp"
#include "halolab/solver/null_space/balance.hpp"

namespace halolab {
namespace {

// Returns the sum of the magnitudes of what it took.
double take_means_from(const Level& level, Pockets& pockets, const Field& b, const Totals& totals,
                       Cells leftovers, RightHandSide& found) {
  const PocketMeans means = pockets.means_of(b, for_all_digits(totals.max_magnitude));
  const double mean = pockets.value_in_main_pocket(means);
  if (mean == 0 && !pockets.has_holes()) return 0.0;
  const MetricAt metric = level.geometry().metric.at();
  const Cells source = b.cells();
  const auto less_means = KOKKOS_LAMBDA(int i, int j) {
    CompensatedSum total{0.0};
    total.add_product(-means(i, j), metric.of_cell(i, j));
    total.add(source(i, j));
    return total;
  };
  // The usual cases, in which the loops vectorise.
  const auto less_weighted_mean = KOKKOS_LAMBDA(int i, int j) {
    CompensatedSum total{0.0};
    total.add_product(-mean, metric.listed_weight(i, j));
    total.add(source(i, j));
    return total;
  };
  const auto less_mean = KOKKOS_LAMBDA(int i, int j) {
    CompensatedSum total{-mean};
    total.add(source(i, j));
    return total;
  };
  const double cells = pockets.weight_of_main_pocket();
  const double mean_magnitude = cells > 0 ? totals.sum_of_magnitudes / cells : 0.0;
  const double usual_loss = std::min(std::abs(mean), DBL_EPSILON * mean_magnitude);
  if (pockets.has_holes()) {
    found.rounding += store_compensated(level, less_means, source, leftovers, usual_loss);
  } else if (level.geometry().metric.is_flat()) {
    found.rounding += store_compensated(level, less_mean, source, leftovers, usual_loss);
  } else {
    // Beside what the weights have lost already, a bound is as good as a pass to count it.
    store_with_leftovers(level.tile(), less_weighted_mean, source, leftovers);
    const double taken = std::abs(mean) * cells;
    found.rounding +=
        (std::min(taken, DBL_EPSILON * totals.sum_of_magnitudes) + DBL_EPSILON * taken) *
        level.geometry().cell_volume();
  }
  found.mean_removed += mean;

  const auto terms = KOKKOS_LAMBDA(int i, int j) {
    const double taken = means(i, j) * metric.of_cell(i, j);
    return Kokkos::Array<double, 2>{taken, fabs(taken)};
  };
  const auto [net, gross] =
      pockets.has_holes()
          ? exact_sums<2>("halolab::b::means", level.comm(), level.tile(), terms).values
          : std::array{mean * cells, std::abs(mean) * cells};
  found.source_total -= net * level.geometry().cell_volume();
  return gross;
}

// Returns the totals of what is left in b.
Totals make_solvable(const Level& level, Pockets& pockets, const Field& b, const Totals& totals,
                     Cells leftovers, RightHandSide& found) {
  const double taken = take_means_from(level, pockets, b, totals, leftovers, found);
  const Totals left = totals_of(level.comm(), b);
  if (left.sum_of_magnitudes >= taken / 8) return left;
  // b was nearly constant, so the rounding of its mean is most of what is left.
  take_means_from(level, pockets, b, left, leftovers, found);
  return totals_of(level.comm(), b);
}

// Multiplies f by the metric's weights, and adds what rounding takes to `leftovers`, if those have
// data.
void weigh(const Level& level, Cells f, Cells leftovers) {
  const MetricAt metric = level.geometry().metric.at();
  const auto product = KOKKOS_LAMBDA(int i, int j) {
    CompensatedSum weighted{0.0};
    weighted.add_product(metric.listed_weight(i, j), f(i, j));
    return weighted;
  };
  store_with_leftovers(level.tile(), product, f, leftovers);
}

// Robin walls that are meant to hold one value differ by the rounding of value and alpha.
std::optional<double> common_value(const Extent& anchors) {
  if (anchors.empty()) return 0.0;
  if (anchors.range() <= 2 * DBL_EPSILON * anchors.magnitude()) return anchors.highest;
  return std::nullopt;
}

}  // namespace

RightHandSide build_right_hand_side(const Level& level, const Material& material,
                                    const Walls& walls, RemoveMean remove_mean, Pockets& pockets,
                                    const System& system, Cells leftovers) {
  const Field& b = system.b;
  const bool had_source = pockets.close_holes(b);
  const Geometry& geometry = level.geometry();
  RightHandSide found;
  const bool is_weighted = !geometry.metric.is_flat();
  if (is_weighted) weigh(level, b.cells(), leftovers);
  const Totals source = totals_of(level.comm(), b);
  if (had_source && source.max_magnitude == 0) {
    found.warnings.emplace_back(
        "equation.source: has no effect, since it is 0 in every cell but holes (cells with k = 0); "
        "open a cell that has it");
  }
  found.source_total = source.sum * geometry.cell_volume();
  found.source_magnitude = source.sum_of_magnitudes * geometry.cell_volume();
  if (is_weighted) found.rounding = DBL_EPSILON / 2 * found.source_magnitude;

  found.rounding += walls.add_neumann_values(b, leftovers);
  pockets.find_sources(b);
  Totals totals = walls.has_neumann_values() ? totals_of(level.comm(), b) : source;
  if (pockets.have_null_space()) {
    const auto imbalance = check_balance(level, remove_mean, walls, pockets, system, totals);
    totals = make_solvable(level, pockets, b, totals, leftovers, found);
    if (imbalance) found.warnings.push_back(imbalance_warning(*imbalance, found.mean_removed));
  }

  found.scale = totals.max_magnitude;
  // These values enter b as 1/h², and would hide any source if the scale held them.
  walls.add_anchor_values(b);
  if (walls.anchored_u().magnitude() == 0) {
    found.largest = locate("halolab::b::largest", totals.own_largest, level.tile(),
                           geometry.x.cells, b.cells());
  }
  if (found.scale == 0) {
    found.scale = max_magnitude(level.comm(), b);
    Extent anchors = walls.anchored_u();
    if (material.most_c > 0) anchors.add(0.0);
    found.flat_answer = common_value(anchors);
  }
  return found;
}

}  // namespace halolab
