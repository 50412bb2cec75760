#include "halolab/solver/control/refinement.hpp"

#include <cfloat>

#include "halolab/field/statistics.hpp"
#include "halolab/solver/level/compensated_sum.hpp"

namespace halolab {
namespace {

// Adds the change in each cell's inflow, as the base becomes base + correction, rounded. Only the
// small result is rounded, and not the large fluxes that cancel in it: that would leave a false
// source, which a poor conductor around it would turn into a large error.
// Without a base, it leaves out the walls and the regions.
template <class Stencils, class Sinks>
void add_change_of_inflow(const Level& level, const Stencils& a, Sinks c, Cells base,
                          Cells correction, Cells leftovers, Cells b) {
  const bool first = base.data == nullptr;
  const Box open = first ? level.geometry().domain() : Box{unbounded, unbounded};
  const auto old = KOKKOS_LAMBDA(int i, int j) { return first ? 0.0 : base(i, j); };
  const auto next = KOKKOS_LAMBDA(int i, int j) { return old(i, j) + correction(i, j); };
  for_each_cell(
      "halolab::refinement::residual", level.tile(), KOKKOS_LAMBDA(int i, int j) {
        CompensatedSum total{b(i, j), leftovers.data != nullptr ? leftovers(i, j) : 0.0};
        const auto add_face = [&](double coupling, int far_i, int far_j) {
          const double change = (next(far_i, far_j) - next(i, j)) - (old(far_i, far_j) - old(i, j));
          total.add_product(coupling, open.contains(far_i, far_j) ? change : 0.0);
        };
        const Stencil faces = a(i, j);
        add_face(faces.west, i - 1, j);
        add_face(faces.east, i + 1, j);
        add_face(faces.south, i, j - 1);
        add_face(faces.north, i, j + 1);
        total.add_product(first ? c(i, j) : faces.sink, old(i, j) - next(i, j));
        b(i, j) = total.rounded + total.lost;
      });
}

void move_into_base(const Box& tile, Cells base, Cells correction) {
  for_each_cell(
      "halolab::refinement::move", tile, KOKKOS_LAMBDA(int i, int j) {
        CompensatedSum total{base(i, j)};
        total.add(correction(i, j));
        base(i, j) = total.rounded;
        correction(i, j) = total.lost;
      });
}

}  // namespace

Refinement::Refinement(Level& level, System& system, const Walls& walls, const Reaction& reaction,
                       Pockets& pockets)
    : level_(level),
      system_(system),
      walls_(walls),
      reaction_(reaction),
      pockets_(pockets),
      base_(make_scratch_field("base", level.tile(), level.halo())) {}

void Refinement::reset() {
  steps_ = 0;
  losses_ = {};
}

Cells Refinement::room_for_leftovers(bool wanted) {
  if (wanted) fill(base_, level_.tile(), 0.0);
  return leftovers_ = wanted ? base_.cells() : Cells{};
}

void Refinement::step() {
  const Geometry& geometry = level_.geometry();
  const Field& correction = system_.u;
  const Field& b = system_.b;
  // A wall's value may dwarf the flux through it, so the first step takes those fluxes afresh.
  const bool first = steps_++ == 0;
  if (first) walls_.remove_anchor_values(b);
  pockets_.centre(correction);
  // The base keeps its mean for good, and the rounding of a large one must not stay in it.
  if (first) pockets_.centre(correction);
  level_.exchange(correction);
  level_.compute(Work::residual, [&] {
    const Cells base = first ? Cells{} : base_.cells();
    const Cells leftovers = first ? leftovers_ : Cells{};
    level_.op().visit([&](const auto& a) {
      reaction_.visit([&](const auto& c) {
        add_change_of_inflow(level_, a, c, base, correction.cells(), leftovers, b.cells());
      });
    });
    if (first) fill(base_, base_.storage(), 0.0);
    move_into_base(level_.tile(), base_.cells(), correction.cells());
    if (first) walls_.add_anchor_inflow({base_.cells()}, b);
  });
  losses_.in_cells +=
      2 * DBL_EPSILON * sum_of_magnitudes(level_.comm(), b) * geometry.cell_volume();
  if (first) losses_.at_walls = 4 * DBL_EPSILON * walls_.outflow({base_.cells()}).gross;
  pockets_.balance(b);
  level_.exchange(base_);
  level_.exchange(b);
  system_.u_is_zero = false;
}

void Refinement::store_answer(const Field& result) const {
  store_terms(level_.tile(), iterate(), result.cells());
  pockets_.centre(result);
}

// "u" is for whoever looks at the state: the solve goes on from the other three.
void Refinement::save(SolverState& state) const {
  state.fields["u"] = active() ? system_.spare : system_.u;
  if (!active()) return;
  store_answer(system_.spare);
  state.numbers.insert({{"refinements", steps_},
                        {"lost_in_cells", losses_.in_cells},
                        {"lost_at_walls", losses_.at_walls}});
  state.fields.insert({{"base", base_}, {"correction", system_.u}, {"base_residual", system_.b}});
}

void Refinement::restore(const SolverState& state) {
  steps_ = static_cast<int>(state.number_or("refinements", 0));
  copy(state.fields.at(active() ? "correction" : "u"), system_.u, level_.tile());
  system_.u_is_zero = false;
  if (!active()) return;
  losses_ = {state.numbers.at("lost_in_cells"), state.numbers.at("lost_at_walls")};
  zero_around_tile(base_);
  copy(state.fields.at("base"), base_, level_.tile());
  copy(state.fields.at("base_residual"), system_.b, level_.tile());
  level_.exchange(base_);
  level_.exchange(system_.b);
}

}  // namespace halolab
