#include "halolab/solver/assembly/reaction.hpp"

#include "halolab/field/extent.hpp"

namespace halolab {
namespace {

template <class Sinks>
double integral_of_product(const Level& level, const Sinks& c, const Iterate& u) {
  const auto product = KOKKOS_LAMBDA(int i, int j) { return c(i, j) * u(i, j); };
  return integral("halolab::reaction::total", level, level.tile(), product);
}

template <class Sinks>
double least_above_zero(const Level& level, const Sinks& c) {
  const auto reacts = KOKKOS_LAMBDA(int i, int j) { return c(i, j) > 0; };
  return extent_of(level.comm(), level.tile(), c, 1, reacts).lowest;
}

}  // namespace

double Reaction::total(const Iterate& u) const {
  return is_zero() ? 0.0 : visit([&](const auto& c) { return integral_of_product(level_, c, u); });
}

double Reaction::conductance() const {
  const Geometry& geometry = level_.geometry();
  if (!c_.field) return c_.number * geometry.metric.mean_weight * geometry.volume();
  return visit(
      [&](const auto& c) { return integral("halolab::reaction::c", level_, level_.tile(), c); });
}

double Reaction::least_conductance() const {
  if (is_zero()) return INFINITY;
  return visit([&](const auto& c) { return least_above_zero(level_, c); }) *
         level_.geometry().cell_volume();
}

}  // namespace halolab
