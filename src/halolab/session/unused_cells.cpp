#include "halolab/session/unused_cells.hpp"

#include <cfloat>
#include <vector>

#include "halolab/exchange/field_exchanger.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/assembly/outer_faces.hpp"

namespace halolab {
namespace {

// What a cell of the tile lets through its own faces: a bit for each side.
struct Openings {
  static constexpr int all = 0b1111;
  KOKKOS_FORCEINLINE_FUNCTION static int towards(Side side) { return 1 << static_cast<int>(side); }

  double least;
  CoefficientAt k;
  Kokkos::Array<CoefficientAt, 4> k_across;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int i, int j) const {
    if (k(i, j) < least) return 0;
    int open = 0;
    for (int side = 0; side < 4; ++side) open |= k_across[side](i, j) < least ? 0 : 1 << side;
    return open;
  }
};

Openings openings_of(const Equation& equation) {
  Openings openings{least_open_k(equation.outline()), equation.k.at(), {}};
  for (const Side side : edges)
    openings.k_across[static_cast<int>(side)] = equation.k_across(side).at();
  return openings;
}

template <class Predicate>
CellSet cells_where(const Box& box, const Predicate& is_member) {
  if (box.empty()) return {};
  const auto columns = static_cast<int>(CellBits{box}.words_a_row());
  const Box of_words{{0, columns}, box.y};
  const auto words = make_unset_array<std::uint32_t, Memory>("cell set", of_words.cells());
  const auto word = BasicCells<std::uint32_t>::over(words.data(), of_words);
  for_each_cell(
      "halolab::problem::cell_set", of_words, KOKKOS_LAMBDA(int column, int j) {
        const int first = box.x.begin + column * CellBits::bits_a_word;
        std::uint32_t bits = 0;
        for (int bit = 0; bit < CellBits::bits_a_word && first + bit < box.x.end; ++bit)
          bits |= (is_member(first + bit, j) ? 1U : 0U) << bit;
        word(column, j) = bits;
      });
  finish_kernels();
  return {box, words, to_host(words)};
}

// A region that is held at its faces is open whatever its k.
Field openings_of_tile(const Equation& equation, const Box& tile) {
  const Coefficient without_k = regions_without_k(equation);
  const CoefficientAt is_held_at_faces = without_k.at();
  const Openings openings = openings_of(equation);
  Field field = make_unset_field("openings", tile, 1);
  store_terms(
      tile,
      KOKKOS_LAMBDA(int i, int j) {
        return is_held_at_faces(i, j) != 0 ? Openings::all : openings(i, j);
      },
      field.cells());
  finish_kernels();
  return field;
}

// Beyond a wall stands a cell that is open if the wall holds u.
void open_walls(const Equation& equation, const Field& openings) {
  for (const Side side : edges) {
    const Box cells = cells_along(equation.grid, openings.tile(), side);
    const Axis& across = offset(side).x != 0 ? equation.grid.x : equation.grid.y;
    const bool is_ring = equation.boundaries[side].type == BoundaryType::periodic;
    // In a ring of one cell, the face that joins the cell to itself carries nothing.
    if (cells.empty() || (is_ring && across.cells > 1)) continue;
    const auto& faces = equation.faces[side];
    std::vector<double> open(cells.cells());
    for (std::size_t n = 0; n < open.size(); ++n) {
      const bool holds_u = alpha_of(faces ? (*faces)[n].condition : equation.boundaries[side]) > 0;
      open[n] = holds_u ? Openings::all : 0;
    }
    const DeviceArray<double> on_device = to_device(make_array("open walls", open));
    const Box beyond = ghosts(cells, side, 1);
    copy(Cells::over(on_device.data(), beyond), openings.cells(), beyond);
    finish_kernels();
  }
}

CellSet holes_among(const Equation& equation, const Field& openings) {
  const Cells open = openings.cells();
  const CoefficientAt c = equation.c.at();
  const CoefficientAt region = equation.region.at();
  const double least_c = equation.c.field ? least_coefficient : DBL_TRUE_MIN;
  return cells_where(
      openings.tile(), KOKKOS_LAMBDA(int i, int j) {
        const auto from = [&](Side side, Side facing, int far_i, int far_j) {
          const bool is_open =
              (static_cast<int>(open(far_i, far_j)) & Openings::towards(facing)) != 0;
          return is_open ? Openings::towards(side) : 0;
        };
        const int around =
            from(Side::left, Side::right, i - 1, j) | from(Side::right, Side::left, i + 1, j) |
            from(Side::bottom, Side::top, i, j - 1) | from(Side::top, Side::bottom, i, j + 1);
        return (static_cast<int>(open(i, j)) & around) == 0 && c(i, j) < least_c &&
               region(i, j) == 0;
      });
}

}  // namespace

CellSet closed_cells(const Equation& equation) {
  if (!equation.k.field) return {};
  const Cells k = equation.k.field->cells();
  const double least = least_open_k(equation.outline());
  return cells_where(
      equation.k.field->tile(), KOKKOS_LAMBDA(int i, int j) { return k(i, j) < least; });
}

PerEdge<CellSet> closed_walls(const Equation& equation, const Box& tile, const CellSet& holes) {
  const Openings openings = openings_of(equation);
  const CoefficientAt region = equation.region.at();
  const CellBits is_hole = holes.at();
  PerEdge<CellSet> closed;
  for (const Side side : edges) {
    const int to_wall = Openings::towards(side);
    closed[side] = cells_where(
        cells_along(equation.grid, tile, side), KOKKOS_LAMBDA(int i, int j) {
          return region(i, j) != 0 || (openings(i, j) & to_wall) == 0 || is_hole(i, j);
        });
  }
  return closed;
}

UnusedCells unused_cells(const mpi::Communicator& comm, const Distribution& distribution,
                         const Equation& equation) {
  const Box tile = distribution.decomposition.tile(comm.rank());
  Field openings;
  mpi::agree(comm, [&] { openings = openings_of_tile(equation, tile); });
  const ExchangeOptions safe{.gpu_aware = distribution.exchange.gpu_aware};
  FieldExchanger(comm, distribution.decomposition, 1, Ghosts::without_corners, safe)
      .exchange(openings);
  open_walls(equation, openings);
  const CellSet holes = holes_among(equation, openings);
  return {equation.region, holes, closed_walls(equation, tile, holes)};
}

}  // namespace halolab
