// What a direct solve says of itself: its cost, and so when it runs, and along which direction.
#include <fmt/core.h>

#include <algorithm>
#include <cfloat>

#include "halolab/solver/level/footprint.hpp"
#include "halolab/solver/level/iteration_work.hpp"
#include "halolab/solver/methods/direct/block_tree.hpp"
#include "halolab/solver/methods/direct/direct.hpp"
#include "halolab/solver/methods/direct/fourier.hpp"
#include "halolab/solver/methods/method_spec.hpp"
#include "halolab/solver/model/separability.hpp"

namespace halolab {
namespace direct {
namespace {

// Times are in nanoseconds a cell, on one core of a Zen 3. Only their ratios count.
constexpr double time_of_multigrid = 22;  // between that for a smooth source and for a rough one

// Beyond this, the values of a block are too many for one message.
constexpr int most_cells_a_side = 1 << 25;

bool fits_messages(const Grid& grid) {
  return std::max(grid.x.cells, grid.y.cells) <= most_cells_a_side;
}

// A long strip has either a few huge blocks, or so many lines that the reductions of their
// coefficients outweigh a rank's cells. An iteration spreads over far more ranks.
bool is_long_strip(const Grid& grid) {
  const auto [width, length] = std::minmax(grid.x.cells, grid.y.cells);
  return length > 100'000 && length / 16 > width;
}

int largest_prime_factor(int number) {
  int largest = 1;
  for (int factor = 2; factor <= number / factor; ++factor) {
    for (; number % factor == 0; number /= factor) largest = factor;
  }
  return std::max(largest, number);
}

// There and back. FFTW has code of its own for the primes up to 13, and only an even line with like
// ends takes a transform of half its length.
double time_of_transforms(const LevelAxis& line) {
  const int prime = largest_prime_factor(line.cells);
  const double at_half_length = 4 + (prime <= 13 ? 0.0 : std::min(prime / 3.0, 28.0));
  const bool is_halved = line.cells % 2 == 0 && line.lower.type == line.upper.type;
  return is_halved ? at_half_length : 2 * at_half_length;
}

double time_of_solve(const Geometry& geometry, Along along) {
  const LevelAxis& line = component(geometry, along);
  const int lines = component(geometry, across(along)).cells;
  const double for_each_line = 100.0 / line.cells;
  const double for_columns = along == Along::y ? 3 : 0;
  // A few long lines leave the cache, and make few blocks to share out.
  const double for_shape = line.cells / 16 > lines ? 8 : 0;
  return 6 + time_of_transforms(line) + for_each_line + for_columns + for_shape;
}

double time_of_solve(const Outline& outline, Along along) {
  if (obstacle_to_separation(outline, along)) return INFINITY;
  Boundaries sides;
  for (const Side side : edges) sides[side] = outline.condition_along(side).value();
  return time_of_solve(finest_geometry(outline.grid, sides), along);
}

template <Along along>
MethodMemory memory(const SolverShape& shape) {
  const Slabs slabs(shape.decomposition, along);
  const Range slab = slabs.slab_of(shape.rank);
  const Box tile = shape.tile();
  const Box cells = slabs.cells_of(slab);
  const auto moved =
      static_cast<double>(tile.cells() + cells.cells() - 2 * tile.within(cells).cells());
  const auto line = static_cast<double>(pitch_for(slabs.line_length()));
  const int lines = component(shape.grid, across(along)).cells;
  const Footprint buffer = Footprint::of_scratch(line * std::min(lines, LineBlocks::most_lines));
  constexpr int lines_of_arrays = 4;  // for the Fourier transform
  const Footprint of_thread = Footprint::of_scratch(lines_of_arrays * line) +
                              (along == Along::y || moved > 0 ? buffer : buffer.untouched());
  constexpr int lines_of_tables = 7;   // FFTW's and the transform's
  constexpr double values_a_line = 6;  // of the operator, and of the bound on its response
  const int own_lines = component(tile, across(along)).size();
  Footprint own = Footprint::of_scratch(moved + line * Stretches::arrays * slab.size() +
                                        lines_of_tables * line + values_a_line * own_lines);
  for (int thread = 0; thread < std::min(shape.threads, slab.size()); ++thread) own += of_thread;
  if (!on_host) own += Footprint::of_scratch(stored_values(tile, shape.halo));
  // A second iteration is likely where k varies, or where rounding u spoils its second differences.
  const double longest = std::max(shape.grid.x.cells, shape.grid.y.cells);
  const bool iterates = shape.kind != OperatorKind::uniform ||
                        DBL_EPSILON * longest * longest > shape.options.tolerance;
  return {.touches_spare = shape.has_guess || iterates, .own = own, .is_as_if_uniform = true};
}

// Of the first iteration, which is usually the only one. Its level only checks the answer.
template <Along along>
void count_work(const Geometry& geometry, int, IterationWork& work) {
  constexpr double time_of_update = 0.4;
  LevelWork& finest = work.levels.front();
  finest.exchanges = finest.hideable = 1;
  finest.passes = finest.updates = 1;
  const std::int64_t line_bytes =
      pitch_for(component(geometry, along).cells) * std::int64_t{sizeof(double)};
  work.slabs = {.along = along,
                .updates = time_of_solve(geometry, along) / time_of_update - finest.updates,
                .updates_a_pair = Stretches::arrays,
                .bytes_up = Stretches::arrays * line_bytes,
                .bytes_down = Stretches::arrays_of_ends * line_bytes};
}

template <Along along>
MethodSpec spec() {
  return {.name = Method::direct,
          .halo = 1,
          .check_every = 1,
          .saved_fields = 1,
          .separates = along,
          .memory = memory<along>,
          .count_work = count_work<along>,
          .make = make_direct_solve};
}

}  // namespace
}  // namespace direct

MethodSpec direct_solve(const Outline& outline) {
  const bool takes_y =
      direct::time_of_solve(outline, Along::y) < direct::time_of_solve(outline, Along::x);
  return takes_y ? direct::spec<Along::y>() : direct::spec<Along::x>();
}

bool may_solve_directly(const SolverOptions& options, const Grid& grid) {
  if (options.method == Method::direct) return direct::fits_messages(grid);
  return options.method == Method::automatic && !direct::is_long_strip(grid);
}

// Aggregation takes ten times as long as geometric multigrid, and so longer than any transform.
bool direct_solve_wins(const Outline& outline) {
  if (!on_host || validate_direct_solve(outline) || direct::is_long_strip(outline.grid))
    return false;
  return classify(outline) != OperatorKind::uniform ||
         std::min(direct::time_of_solve(outline, Along::x),
                  direct::time_of_solve(outline, Along::y)) <= direct::time_of_multigrid;
}

std::optional<ValidationError> validate_direct_solve(const Outline& outline) {
  if (!direct::has_fftw()) {
    return ValidationError{"solver.method",
                           R"("direct" needs FFTW, which this build lacks; use "auto")"};
  }
  if (!direct::fits_messages(outline.grid)) {
    return ValidationError{"solver.method",
                           fmt::format(R"("direct" takes at most {} cells a side; use "auto")",
                                       direct::most_cells_a_side)};
  }
  const auto obstacle = obstacle_to_separation(outline);
  if (!obstacle) return std::nullopt;
  return ValidationError{"solver.method",
                         R"("direct" needs a problem that is separable along x or y, but )" +
                             *obstacle + R"(; use "auto")"};
}

}  // namespace halolab
