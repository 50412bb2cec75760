#include "halolab/solver/assembly/separation.hpp"

#include <algorithm>
#include <array>

#include "halolab/field/extent.hpp"
#include "halolab/mesh/slabs.hpp"
#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/assembly/outer_faces.hpp"

namespace halolab {
namespace {

// Whether any cell differs from the first of its row, and from the first of its column. Integers
// keep the loop in vectors.
struct Differences {
  std::int64_t x = 0;
  std::int64_t y = 0;

  KOKKOS_FORCEINLINE_FUNCTION static Differences of_row(int) { return {}; }
  KOKKOS_FORCEINLINE_FUNCTION void join(const Differences& other) {
    x |= other.x;
    y |= other.y;
  }
};

Differences differences_in(const Field& field) {
  const Cells value = field.cells();
  const int first_i = field.tile().x.begin;
  const int first_j = field.tile().y.begin;
  return reduce_cells<Differences>(
      "halolab::survey::differences", field.tile(),
      KOKKOS_LAMBDA(int i, int j, Differences& found) {
        found.join({bits_of(fabs(value(i, j) - value(first_i, j))),
                    bits_of(fabs(value(i, j) - value(i, first_j)))});
      });
}

// Each line's value at the start of the tile.
HostField first_cells(const Field& field, Along along) {
  const Field first = make_scratch_field("first cells", rim(field.tile(), lower_side(along), 1), 0);
  copy(field, first, first.tile());
  return to_host(first);
}

// Of each wanted line, the largest value that starts a tile. Lines beyond the grid wrap around.
ByLine profile_of(const mpi::Communicator& comm, const Grid& grid, const HostField& first,
                  Along along, const Range& wanted) {
  constexpr int lines_a_reduction = 1 << 16;  // so that no rank has to hold them all
  const int lines = component(grid, across(along)).cells;
  ByLine profile{wanted};
  for (int begin = 0; begin < lines; begin += lines_a_reduction) {
    ByLine some{{begin, std::min(begin + lines_a_reduction, lines)}};
    visit_cells(first.tile().within(box_along(along, unbounded, some.lines)),
                [&](int i, int j) { some[along == Along::x ? j : i] = first.cells()(i, j); });
    comm.allreduce(some.values.data(), some.lines.size(), MPI_DOUBLE, MPI_MAX);
    for (const int shift : {-lines, 0, lines}) {
      const Range kept = wanted.within({some.lines.begin + shift, some.lines.end + shift});
      for (int line = kept.begin; line < kept.end; ++line) profile[line] = some[line - shift];
    }
  }
  return profile;
}

ByLine profile_of(const mpi::Communicator& comm, const Grid& grid, const Coefficient& coefficient,
                  Along along, const Range& wanted) {
  if (!coefficient.field) return {wanted, std::vector(wanted.size(), coefficient.number)};
  return profile_of(comm, grid, first_cells(*coefficient.field, along), along, wanted);
}

// Returns its least value, unless it varies both ways.
double survey_coefficient(const mpi::Communicator& comm, const Grid& grid,
                          Coefficient& coefficient) {
  if (!coefficient.field) return coefficient.number;
  const Differences in_tile = differences_in(*coefficient.field);
  double least = INFINITY;
  for (const Along along : both_directions) {
    if (comm.any(component(in_tile, along) != 0)) continue;
    const HostField first = first_cells(*coefficient.field, along);
    const ByLine profile =
        profile_of(comm, grid, first, along, component(first.tile(), across(along)));
    bool tiles_differ = false;
    visit_cells(first.tile(), [&](int i, int j) {
      tiles_differ |= first.cells()(i, j) != profile[along == Along::x ? j : i];
    });
    if (comm.any(tiles_differ)) continue;
    component(coefficient.may_vary, along) = false;
    least = comm.reduced(*std::min_element(profile.values.begin(), profile.values.end()), MPI_MIN);
  }
  return least;
}

// Those of its tile, and those of its slab.
Range lines_of_rank(const Decomposition& tiles, Along along, int rank) {
  const Slabs slabs(tiles, along);
  const Box tile = tiles.tile(rank);
  const Range of_tile = component(tile, across(along));
  if (slabs.slab_of(rank).empty()) return of_tile;
  const Range of_slab = slabs.blocks().lines_of(slabs.slab_of(rank));
  return {std::min(of_tile.begin, of_slab.begin), std::max(of_tile.end, of_slab.end)};
}

// A Robin face whose alpha is 0 is a Neumann face.
std::optional<Boundary> common_condition(const mpi::Communicator& comm,
                                         const std::vector<WallFace>& faces) {
  std::vector<Extent> found(2);
  Extent& types = found[0];
  Extent& alphas = found[1];
  for (const WallFace& face : faces) {
    const bool holds_u = alpha_of(face.condition) > 0;
    types.add(static_cast<int>(holds_u ? face.condition.type : BoundaryType::neumann));
    alphas.add(holds_u ? face.condition.alpha : 0.0);
  }
  join_over_ranks(comm, found);
  if (types.range() > 0 || alphas.range() > 0) return std::nullopt;
  return Boundary{static_cast<BoundaryType>(types.lowest), alphas.lowest};
}

}  // namespace

void survey(const mpi::Communicator& comm, Equation& equation) {
  if (equation.regions > 0 || equation.parts > 0) return;
  for (const Side side : edges) {
    if (equation.faces[side])
      equation.common_condition[side] = common_condition(comm, *equation.faces[side]);
  }
  double least_k = INFINITY;
  for (const Side side : equation.sides_with_own_k())
    least_k = std::min(least_k, survey_coefficient(comm, equation.grid, equation.k_across(side)));
  survey_coefficient(comm, equation.grid, equation.c);
  equation.has_closed_lines = least_k < least_open_k(equation.outline());
}

SeparableOperator separated(const mpi::Communicator& comm, const Decomposition& tiles,
                            const Equation& equation, Along along) {
  const Grid& grid = equation.grid;
  const Outline outline = equation.outline();
  const Side before = lower_side(across(along));
  const Range own = lines_of_rank(tiles, along, comm.rank());
  const auto profile = [&](const Coefficient& term) {
    return profile_of(comm, grid, term, along, own.grown(1));
  };
  PerEdge<ByLine> k;
  for (const Side side : equation.sides_with_own_k()) {
    // Its k also serves the later sides, up to the next that has one of its own.
    std::fill(k.values.begin() + static_cast<int>(side), k.values.end(),
              profile(equation.k_across(side)));
  }
  const int lines = component(grid, across(along)).cells;
  SeparableOperator op{.along = along,
                       .line_length = component(grid, along).cells,
                       .lines = lines,
                       .lower_end = outline.condition_along(lower_side(along)).value().type,
                       .upper_end = outline.condition_along(upper_side(along)).value().type,
                       .within = {own},
                       .between = {{own.begin, own.end + 1}},
                       .sink = profile(equation.c),
                       .is_ring = equation.boundaries[before].type == BoundaryType::periodic};

  const Metric tables = metric_of(outline, box_along(along, {0, 1}, own.grown(1)));
  const MetricAt metric = tables.at_host();
  const auto first_cell = [&](int line) {
    return along == Along::x ? std::pair{0, line} : std::pair{line, 0};
  };
  const auto area = [&](int line, Side side) {
    const auto [i, j] = first_cell(line);
    return metric.of_face(i, j, offset(side));
  };
  const auto half_link = [&](int line, Side side) {
    const auto [i, j] = first_cell(line);
    return HalfLink{k[side][line], metric.width(i, j, offset(side))};
  };
  const auto coupling = [&](HalfLink a, HalfLink b, Along direction) {
    const double h = outline.spacing(direction);
    return coupling_between(a, b, equation.face_mean, 2 / (h * h));
  };
  const auto to_wall = [&](int line, Side side) {
    const double h = outline.spacing(across(along));
    const HalfLink link = half_link(line, side);
    const Boundary wall = outline.condition_along(side).value();
    return area(line, side) * (wall.conductance(link.k, h * link.width) / h);
  };
  const auto to_line_before = [&](int line) {
    if (!op.is_ring && line == 0) return to_wall(0, before);
    if (!op.is_ring && line == lines) return to_wall(lines - 1, opposite(before));
    if (lines == 1) return 0.0;
    return area(line, before) *
           coupling(half_link(line - 1, opposite(before)), half_link(line, before), across(along));
  };
  for (int line = own.begin; line <= own.end; ++line) op.between[line] = to_line_before(line);
  for (int line = own.begin; line < own.end; ++line) {
    const HalfLink link = half_link(line, lower_side(along));
    op.within[line] = area(line, lower_side(along)) * coupling(link, link, along);
    const auto [i, j] = first_cell(line);
    op.sink[line] *= metric.of_cell(i, j);
  }
  return op;
}

}  // namespace halolab
