#include "halolab/solver/null_space/pockets.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "halolab/error.hpp"
#include "halolab/field/exact_sum.hpp"
#include "halolab/field/extent.hpp"
#include "halolab/field/statistics.hpp"

namespace halolab {
namespace {

double cells_in_pockets_of(const Level& level, Cells sizes, double size) {
  const auto has_it = KOKKOS_LAMBDA(int i, int j) { return sizes(i, j) == size ? 1.0 : 0.0; };
  return exact_sum("halolab::pockets::count", level.comm(), level.tile(), has_it, 1.0).value;
}

Field weights_of_cells(const Level& level) {
  Field weights = make_scratch_field("pocket weights", level.tile(), 0);
  const MetricAt metric = level.geometry().metric.at();
  store_terms(
      level.tile(), KOKKOS_LAMBDA(int i, int j) { return metric.of_cell(i, j); }, weights.cells());
  return weights;
}

void divide_by_weights(const Field& sums, Cells weight) {
  const Cells sum = sums.cells();
  store_terms(
      sums.tile(),
      KOKKOS_LAMBDA(int i, int j) { return weight(i, j) > 0 ? sum(i, j) / weight(i, j) : 0.0; },
      sum);
}

template <class Term>
void subtract(const Term& term, const Field& field) {
  const Cells value = field.cells();
  store_terms(
      field.tile(), KOKKOS_LAMBDA(int i, int j) { return value(i, j) - term(i, j); }, value);
}

}  // namespace

Pockets::Pockets(const Level& level, Connectivity* connectivity)
    : level_(level), connectivity_(connectivity), have_null_space_(level.geometry().singular()) {
  const Geometry& geometry = level.geometry();
  if (!has_holes()) {
    if (have_null_space_) main_size_ = static_cast<double>(geometry.box().cells());
    main_weight_ = main_size_ * geometry.metric.mean_weight;
    return;
  }
  sizes_ = make_scratch_field("pocket sizes", level.tile(), 0);
  sums_ = make_scratch_field("pocket sums", level.tile(), 0);
  fill(sizes_, level.tile(), 1.0);
  connectivity_->sum_over_pockets(sizes_, sizes_);
  weights_ = geometry.metric.is_flat() ? sizes_ : weights_of_cells(level);
  if (!geometry.metric.is_flat()) connectivity_->sum_over_pockets(weights_, weights_);
  if (!geometry.singular()) return;
  // Of two pockets that are equally large, neither is the main one.
  const double most = max_magnitude(level_.comm(), sizes_);
  if (most > 1 && cells_in_pockets_of(level_, sizes_.cells(), most) == most) main_size_ = most;
  main_weight_ = value_in_main_pocket({.by_cell = weights_.cells()});
}

void Pockets::require_points_outside_holes(const Forcing& forcing) const {
  const std::vector<PointShare>& shares = forcing.shares;
  if (!has_holes() || shares.empty()) return;
  std::vector<int> own;
  std::vector<CellIndex> cells;
  for (int n = 0; n < std::ssize(shares); ++n) {
    if (!level_.tile().contains(shares[n].i, shares[n].j)) continue;
    own.push_back(n);
    cells.push_back({shares[n].i, shares[n].j});
  }
  const std::vector<double> sizes = values_at(sizes_, cells);
  const auto hole = std::find(sizes.begin(), sizes.end(), 1.0);
  const int mine =
      hole != sizes.end() ? own[hole - sizes.begin()] : static_cast<int>(shares.size());
  const int first = level_.comm().reduced(mine, MPI_MIN);
  if (first == std::ssize(shares)) return;
  const PointShare& share = shares[first];
  throw SharedError(
      Fault::input,
      fmt::format("{}: touches cell i = {}, j = {}, which is a hole or lies in a region",
                  forcing.points[share.point].name, share.i, share.j));
}

bool Pockets::close_holes(const Field& b) const {
  if (!has_holes()) return false;
  const Cells size = sizes_.cells();
  const Cells source = b.cells();
  const auto close = KOKKOS_LAMBDA(int i, int j) {
    const double given = source(i, j);
    source(i, j) = size(i, j) == 1 ? 0.0 : given;
    return fabs(given) < INFINITY ? given : 0.0;
  };
  return level_.comm().any(largest("halolab::pockets::close", level_.tile(), close).value() > 0);
}

void Pockets::find_sources(const Field& b) {
  if (!has_holes()) return;
  const Cells size = sizes_.cells();
  const Cells source = b.cells();
  const auto in_pockets = KOKKOS_LAMBDA(int i, int j) {
    return size(i, j) > 1 ? source(i, j) : 0.0;
  };
  have_null_space_ = level_.comm().any(
      largest("halolab::pockets::sources", level_.tile(), in_pockets).value() > 0);
}

void Pockets::zero_idle_cells(const Field& u) const {
  if (!has_holes()) return;
  const LiveCells live = live_cells();
  const Cells values = u.cells();
  store_terms(
      level_.tile(), KOKKOS_LAMBDA(int i, int j) { return live(i, j) ? values(i, j) : 0.0; },
      values);
}

void Pockets::mark_holes(const Field& u, Cells held, const Field& marked) const {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const Cells size = sizes_.cells();
  const Cells values = u.cells();
  store_terms(
      level_.tile(),
      KOKKOS_LAMBDA(int i, int j) {
        return size(i, j) != 1 ? values(i, j) : held.data != nullptr ? held(i, j) : nan;
      },
      marked.cells());
}

template <class Term>
PocketMeans Pockets::means_of_terms(const Term& weighted, double expected) {
  if (!has_holes()) {
    const Sum total =
        exact_sum("halolab::pockets::sum", level_.comm(), level_.tile(), weighted, expected);
    return {total.value / main_weight_, {}, total.largest_term};
  }
  store_terms(level_.tile(), weighted, sums_.cells());
  connectivity_->sum_over_pockets(sums_, sums_);
  divide_by_weights(sums_, weights_.cells());
  return {.by_cell = sums_.cells()};
}

PocketMeans Pockets::means_of(const Field& weighted, double expected) {
  return means_of_terms(weighted.cells(), expected);
}

double Pockets::balance(const Field& weighted, double expected) {
  if (!have_null_space_) return 0.0;
  const PocketMeans means = means_of(weighted, expected);
  with_weights(level_.geometry().metric, means,
               [&](const auto& term) { subtract(term, weighted); });
  return means.largest_term;
}

void Pockets::centre(const Field& values) {
  if (!have_null_space_) return;
  with_weights(level_.geometry().metric, values.cells(), [&](const auto& weighted) {
    const Extent sample = extent_of(level_.comm(), level_.tile(), weighted, rows_a_sample);
    subtract(means_of_terms(weighted, sample.magnitude() / 16), values);
  });
}

Imbalances Pockets::imbalances(const Field& b, const Field& magnitudes) {
  connectivity_->sum_over_pockets(magnitudes, magnitudes);
  connectivity_->sum_over_pockets(b, sums_);
  divide_by_weights(sums_, magnitudes.cells());
  const Cells share = sums_.cells();
  const Cells size = sizes_.cells();
  const double main_size = main_size_;
  const auto in_others = KOKKOS_LAMBDA(int i, int j) {
    return size(i, j) != main_size ? share(i, j) : 0.0;
  };
  const Box grid = level_.geometry().box();
  const mpi::Located worst =
      locate_largest("halolab::pockets::worst", level_.tile(), grid.x.size(), in_others);
  return {std::abs(value_in_main_pocket({.by_cell = share})),
          level_.comm().max_location(worst, grid.cells())};
}

double Pockets::value_in_main_pocket(const PocketMeans& means) const {
  if (!has_holes()) return means.everywhere;
  if (main_size_ == 0) return 0.0;
  const Cells size = sizes_.cells();
  const double main_size = main_size_;
  const auto in_main = KOKKOS_LAMBDA(int i, int j) { return size(i, j) == main_size; };
  return extent_of(level_.comm(), level_.tile(), means, 1, in_main).highest;
}

}  // namespace halolab
