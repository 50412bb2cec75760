#include "workloads/poisson/error_norms.hpp"

#include <cmath>

#include "halolab/field/exact_sum.hpp"
#include "halolab/field/largest.hpp"
#include "halolab/solver/operator/metric.hpp"

namespace halolab::app {
namespace {

// Gives zero if `tested` is NaN. It masks, since GCC does not vectorise a choice before arithmetic.
KOKKOS_FORCEINLINE_FUNCTION double unless_nan(double tested, double value) {
  const std::int64_t bits = bits_of(value) & -std::int64_t{tested == tested};
  memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace

ErrorNorms error_norms(const mpi::Communicator& comm, const Field& error, const Outline& outline) {
  const Cells cells = error.cells();
  const auto number = KOKKOS_LAMBDA(int i, int j) { return unless_nan(cells(i, j), cells(i, j)); };
  const double most =
      comm.reduced(largest("halolab::error::max", error.tile(), number).value(), MPI_MAX);
  if (most == 0 || std::isinf(most)) return {most, most};
  const Metric metric = metric_of(outline, error.tile());
  const MetricAt sizes = metric.at();
  // Squares of values relative to the largest can neither overflow nor all vanish.
  const auto terms = KOKKOS_LAMBDA(int i, int j) {
    const double relative = number(i, j) / most;
    const double area = sizes.width(i, j, {1, 0}) * sizes.width(i, j, {0, 1});
    return Kokkos::Array<double, 2>{area * relative * relative, unless_nan(cells(i, j), area)};
  };
  const auto [squares, all_area] =
      exact_sums<2>("halolab::error::rms", comm, error.tile(), terms, 1.0).values;
  return {most, most * std::sqrt(squares / all_area)};
}

}  // namespace halolab::app
