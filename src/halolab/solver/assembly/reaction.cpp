#include "halolab/solver/assembly/reaction.hpp"

#include "halolab/field/exact_sum.hpp"
#include "halolab/field/extent.hpp"

namespace halolab {
namespace {

template <class Term>
double integral_over(const Level& level, const Term& term) {
  return exact_sum("halolab::reaction::integral", level.comm(), level.tile(), term).value *
         level.geometry().cell_volume();
}

}  // namespace

double Reaction::total(const Iterate& u) const {
  if (c_.is_zero()) return 0.0;
  const ReactionAt c = at();
  return integral_over(
      level_, KOKKOS_LAMBDA(int i, int j) { return c(i, j) * u(i, j); });
}

double Reaction::conductance() const {
  if (c_.field) return integral_over(level_, at());
  return c_.number * level_.geometry().mean_weight() * level_.geometry().volume();
}

double Reaction::least_conductance() const {
  if (c_.is_zero()) return INFINITY;
  const ReactionAt c = at();
  const auto reacts = KOKKOS_LAMBDA(int i, int j) { return c(i, j) > 0; };
  return extent_of(level_.comm(), level_.tile(), c, 1, reacts).lowest *
         level_.geometry().cell_volume();
}

}  // namespace halolab
