#include "workloads/stencil/stencil.hpp"

#include <algorithm>
#include <utility>

#include "workloads/stencil/stepper.hpp"

namespace halolab::app {
namespace {

// The commands know a halo by one width.
Config with_narrower_width(Config config) {
  if (const auto& unequal = config.decomposition.unequal_halo) {
    const auto [least, most] = std::minmax(unequal->widths.x, unequal->widths.y);
    config.decomposition.halo = least > 0 ? least : most;
  }
  return config;
}

}  // namespace

StencilCode::StencilCode(Config input, std::shared_ptr<const ActiveCells> active)
    : Workload(with_narrower_width(std::move(input))), active_(std::move(active)) {}

Halo StencilCode::halo_widths(int halo) const {
  const DecompositionConfig& own = config().decomposition;
  const Halo asked = own.halo_widths(halo);
  if (own.halo == halo) return asked;
  return {asked.x > 0 ? halo : 0, asked.y > 0 ? halo : 0};
}

int StencilCode::halo(const Decomposition& tiles, const ModeSpec&, std::optional<int> asked) const {
  int width = asked.value_or(0);
  for (const Partition* axis : {&tiles.x, &tiles.y}) {
    if (axis->sides_with_neighbours() > 0) width = std::min(width, axis->narrowest());
  }
  return std::max(width / table().radius, 1) * table().radius;
}

// A star too reads corners once it computes in the halo, between two exchanges.
Pattern StencilCode::pattern(const Distribution& distribution) const {
  const auto& [tiles, halo, exchange] = distribution;
  const bool reads_corners = table().stencil == StencilShape::box || halo > table().radius;
  Pattern pattern =
      pattern_for(tiles, halo_widths(halo),
                  reads_corners ? Ghosts::with_corners : Ghosts::without_corners, exchange);
  std::vector<ArrayShape> arrays;
  for (const FieldGroup& group : table().fields)
    arrays.insert(arrays.end(), group.count, {group.cell_bytes(), pattern.halo});
  pattern.payload = Payload::of(arrays);
  return pattern;
}

// The old and the new values of every field, and the messages each way.
Footprint StencilCode::memory(const RunShape& shape, int rank) const {
  const Box tile = shape.decomposition.tile(rank);
  const Box stored = stored_cells(tile, halo_widths(shape.halo), table().radius);
  const double doubles_a_cell = static_cast<double>(table().cell_bytes()) / sizeof(double);
  const auto ghosts = static_cast<double>(stored.cells() - tile.cells());
  return Footprint::of_fields(doubles_a_cell * static_cast<double>(stored.cells()), 2) +
         Footprint::of_fields(doubles_a_cell * ghosts, shape.decomposition.ranks() > 1 ? 2 : 0);
}

IterationWork StencilCode::work(const Distribution& distribution) const {
  // A sweep of Jacobi, which is the unit, reads five values a cell and moves three.
  constexpr double values_of_a_sweep = 5;
  constexpr double streams_of_a_sweep = 3;
  const Decomposition& tiles = distribution.decomposition;
  const int radius = table().radius;
  const int steps_an_exchange = distribution.halo / radius;
  const double extra_rings = radius * (steps_an_exchange - 1) / 2.0;
  const auto computed_along = [&](const Partition& axis) {
    return axis.widest() + extra_rings * axis.sides_with_neighbours();
  };
  const double doubles = static_cast<double>(table().cell_bytes()) / sizeof(double);
  const auto values_read = static_cast<double>(1 + 4 * quadrant_of(table()).size());
  return {.levels = {{.distribution = distribution,
                      .ghosts = pattern(distribution).ghosts,
                      .exchanges = 1.0 / steps_an_exchange,
                      .hideable = 1.0 / steps_an_exchange,
                      .passes = doubles * 2 / streams_of_a_sweep,
                      .updates = doubles * values_read / values_of_a_sweep,
                      .extra_rings = extra_rings,
                      .doubles_a_cell = doubles,
                      .least_seconds = table().seconds_per_cell * computed_along(tiles.x) *
                                       computed_along(tiles.y),
                      .overlapped_share = 1.0 / steps_an_exchange}},
          .reductions =
              table().reduce_every > 0 ? 1.0 / static_cast<double>(table().reduce_every) : 0.0};
}

Workload::StandIn StencilCode::stand_in(std::optional<std::int64_t> iterations) const {
  Config timed = config();
  timed.workload.value().steps =
      iterations.value_or(std::min(table().steps, usual_timed_iterations));
  return {std::make_unique<StencilCode>(std::move(timed), active_)};
}

MakeTrial StencilCode::read_for_trials(const mpi::Communicator& comm, const Distribution&) const {
  return [this, &comm](const Distribution& tried) {
    return std::make_unique<Stepper>(comm, *this, tried);
  };
}

}  // namespace halolab::app
