#include "halolab/solver/pockets.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "halolab/error.hpp"
#include "halolab/field/exact_sum.hpp"
#include "halolab/field/extent.hpp"
#include "halolab/field/statistics.hpp"
#include "halolab/solver/aggregation/hierarchy.hpp"

namespace halolab {
namespace {

// A source that is meant to add up to zero does so only to its rounding.
constexpr double tolerable_imbalance = 1e-12;

// Over all ranks.
template <class Term>
mpi::Located largest_anywhere(const Level& level, const Term& term) {
  const Box grid = level.geometry().box();
  return mpi::MaxLocation(grid.cells())(
      level.comm(), locate_largest("halolab::pockets::find", level.tile(), grid.x.size(), term));
}

std::string cell_at(const Level& level, const mpi::Located& cell) {
  const int nx = level.geometry().x.cells;
  return fmt::format("cell i = {}, j = {}", cell.index % nx, cell.index / nx);
}

}  // namespace

Pockets::Pockets(const Level& level, aggregation::Hierarchy* levels)
    : level_(level), levels_(levels), float_freely_(level.geometry().singular()) {
  if (!has_holes()) {
    if (float_freely_) main_size_ = static_cast<double>(level.geometry().box().cells());
    return;
  }
  sizes_ = make_scratch_field("pocket sizes", level.tile(), 0);
  sums_ = make_scratch_field("pocket sums", level.tile(), 0);
  fill(sizes_, level.tile(), 1.0);
  levels_->sum_over_pockets(sizes_, sizes_);
  if (level.geometry().singular()) find_main_pocket();
}

// Of two that are equally large, neither is.
void Pockets::find_main_pocket() {
  const Cells size = sizes_.cells();
  const double most = max_magnitude(level_.comm(), sizes_);
  const auto is_largest = KOKKOS_LAMBDA(int i, int j) { return size(i, j) == most ? 1.0 : 0.0; };
  const Sum count =
      exact_sum("halolab::pockets::count", level_.comm(), level_.tile(), is_largest, 1.0);
  if (count.value == most && most > 1) main_size_ = most;
}

void Pockets::close_holes(const Field& b) const {
  if (!has_holes()) return;
  const Cells size = sizes_.cells();
  const Cells source = b.cells();
  store_terms(
      level_.tile(), KOKKOS_LAMBDA(int i, int j) { return size(i, j) == 1 ? 0.0 : source(i, j); },
      source);
}

void Pockets::find_sources(const Field& b) {
  if (!has_holes()) return;
  const Cells size = sizes_.cells();
  const Cells source = b.cells();
  const auto in_pockets = KOKKOS_LAMBDA(int i, int j) {
    return size(i, j) > 1 ? source(i, j) : 0.0;
  };
  float_freely_ = level_.comm().any(
      largest("halolab::pockets::sources", level_.tile(), in_pockets).value() > 0);
}

void Pockets::require_numbers_outside_holes(const Field& guess) const {
  if (!has_holes()) return;
  const Cells size = sizes_.cells();
  const Cells u = guess.cells();
  const mpi::Located first = largest_anywhere(
      level_,
      KOKKOS_LAMBDA(int i, int j) { return size(i, j) != 1 && u(i, j) != u(i, j) ? 1.0 : 0.0; });
  if (first.value == 0) return;
  throw SharedError(Fault::input,
                    fmt::format("the initial guess is NaN in {}; it may be NaN only in a hole",
                                cell_at(level_, first)));
}

void Pockets::zero_idle_cells(const Field& u) const {
  if (!has_holes()) return;
  const LiveCells live = live_cells();
  const Cells values = u.cells();
  store_terms(
      level_.tile(), KOKKOS_LAMBDA(int i, int j) { return live(i, j) ? values(i, j) : 0.0; },
      values);
}

void Pockets::mark_holes(const Field& u, const Field& marked) const {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const Cells size = sizes_.cells();
  const Cells values = u.cells();
  store_terms(
      level_.tile(), KOKKOS_LAMBDA(int i, int j) { return size(i, j) == 1 ? nan : values(i, j); },
      marked.cells());
}

PocketMeans Pockets::means_of(const Field& field, double expected, double* largest) {
  if (!has_holes()) {
    const Sum total =
        exact_sum("halolab::pockets::sum", level_.comm(), level_.tile(), field.cells(), expected);
    if (largest != nullptr) *largest = total.largest_term;
    return {total.value / main_size_};
  }
  levels_->sum_over_pockets(field, sums_);
  const Cells size = sizes_.cells();
  const Cells sums = sums_.cells();
  store_terms(
      level_.tile(), KOKKOS_LAMBDA(int i, int j) { return sums(i, j) / fmax(size(i, j), 1.0); },
      sums);
  return {.by_cell = sums};
}

double Pockets::centre(const Field& field, double expected) {
  double largest = 0.0;
  if (!float_freely_) return largest;
  const PocketMeans means = means_of(field, expected, &largest);
  const Cells values = field.cells();
  store_terms(
      level_.tile(), KOKKOS_LAMBDA(int i, int j) { return values(i, j) - means(i, j); }, values);
  return largest;
}

void Pockets::require_balance(const Field& b, const Field& scratch) {
  if (!has_holes()) return;
  const Cells source = b.cells();
  const Cells gross = scratch.cells();
  store_terms(
      level_.tile(), KOKKOS_LAMBDA(int i, int j) { return fabs(source(i, j)); }, gross);
  levels_->sum_over_pockets(scratch, scratch);
  levels_->sum_over_pockets(b, sums_);
  const Cells net = sums_.cells();
  const Cells size = sizes_.cells();
  const double main_size = main_size_;
  const mpi::Located worst = largest_anywhere(
      level_, KOKKOS_LAMBDA(int i, int j) {
        const bool unbalanced =
            size(i, j) != main_size && fabs(net(i, j)) > tolerable_imbalance * gross(i, j);
        return unbalanced ? net(i, j) : 0.0;
      });
  if (worst.value == 0) return;
  throw SharedError(
      Fault::input,
      fmt::format("there is no steady state: {} lies in a pocket that cells with k = 0 cut off "
                  "from everything that holds u, "
                  "and its source adds up to {:.3g} in magnitude. Make the source 0 there, or k",
                  cell_at(level_, worst), worst.value * level_.geometry().cell_area()));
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
