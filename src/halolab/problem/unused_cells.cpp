#include "halolab/problem/unused_cells.hpp"

#include <algorithm>

#include "halolab/exchange/exchanger.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/assembly/outer_faces.hpp"

namespace halolab {
namespace {

// What a cell of the tile lets through its own faces.
class Openings {
 public:
  static constexpr int along_x = 1;
  static constexpr int along_y = 2;
  static int towards(Side side) { return offset(side).x != 0 ? along_x : along_y; }

  explicit Openings(const Equation& equation)
      : equation_(equation),
        least_(least_open_k(equation.grid)),
        k_(equation.k),
        k_y_(equation.k_across(Side::top)),
        region_(equation.region) {}

  bool in_region(int i, int j) const { return region_(i, j) != 0; }
  // A sum of along_x and along_y.
  int operator()(int i, int j) const {
    const auto region = static_cast<int>(region_(i, j));
    if (region != 0 && equation_.held_at[region - 1] == HeldAt::faces) return along_x + along_y;
    if (k_(i, j) < least_) return 0;
    return k_y_(i, j) >= least_ ? along_x + along_y : along_x;
  }
  bool opens_to_wall(int i, int j, Side side) const {
    return !in_region(i, j) && ((*this)(i, j) & towards(side)) != 0;
  }

 private:
  const Equation& equation_;
  double least_;
  HostCoefficient k_;
  HostCoefficient k_y_;
  HostCoefficient region_;
};

Box cells_along(const Equation& equation, const Box& tile, Side side) {
  return rim(equation.grid.box(), side, 1).within(tile);
}

// The openings of the tile's cells and of their neighbours. Beyond a wall stands a cell that is
// open if the wall holds u.
HostField openings_with_halo(const mpi::Communicator& comm, const Distribution& distribution,
                             const Equation& equation, const Openings& openings) {
  const Box tile = distribution.decomposition.tile(comm.rank());
  Field shared;
  mpi::agree(comm, [&] {
    const HostField own = make_host_field("openings", tile, 1);
    const Cells cells = own.cells();
    for (int j = tile.y.begin; j < tile.y.end; ++j) {
      for (int i = tile.x.begin; i < tile.x.end; ++i) cells(i, j) = openings(i, j);
    }
    shared = to_device(own);
  });
  const ExchangeOptions safe{.gpu_aware = distribution.exchange.gpu_aware};
  Exchanger(comm, distribution.decomposition, 1, Corners::without, safe).exchange(shared);

  HostField all = to_host(shared);
  for (const Side side : edges) {
    const Offset outward = offset(side);
    const bool is_ring = equation.boundaries[side].type == BoundaryType::periodic;
    // In a ring of one cell, the face that joins the cell to itself carries nothing.
    if (is_ring && (outward.x != 0 ? equation.grid.x : equation.grid.y).cells > 1) continue;
    const Box cells = cells_along(equation, tile, side);
    std::size_t face = 0;
    for (int j = cells.y.begin; j < cells.y.end; ++j) {
      for (int i = cells.x.begin; i < cells.x.end; ++i, ++face) {
        const auto& faces = equation.faces[side];
        const bool holds_u =
            alpha_of(faces ? (*faces)[face].condition : equation.boundaries[side]) > 0;
        all.cells()(i + outward.x, j + outward.y) = holds_u ? Openings::towards(side) : 0;
      }
    }
  }
  return all;
}

PerEdge<CellSet> walls_behind(const Equation& equation, const Box& tile, const Openings& openings,
                              const CellSet& holes) {
  PerEdge<CellSet> closed;
  for (const Side side : edges) {
    closed[side] = CellSet(cells_along(equation, tile, side), [&](int i, int j) {
      return !openings.opens_to_wall(i, j, side) || holes.contains(i, j);
    });
  }
  return closed;
}

}  // namespace

CellSet closed_cells(const Equation& equation) {
  if (!equation.k.field) return {};
  const HostCoefficient k(equation.k);
  const double least = least_open_k(equation.grid);
  return {equation.k.field->tile(), [&](int i, int j) { return k(i, j) < least; }};
}

PerEdge<CellSet> closed_walls(const Equation& equation, const Box& tile) {
  return walls_behind(equation, tile, Openings(equation), {});
}

UnusedCells unused_cells(const mpi::Communicator& comm, const Distribution& distribution,
                         const Equation& equation) {
  const Openings openings(equation);
  const HostField around = openings_with_halo(comm, distribution, equation, openings);
  const Cells open = around.cells();
  const HostCoefficient c(equation.c);
  const auto is_hole = [&](int i, int j) {
    const auto is_open_face = [&](Side side) {
      const auto beyond = static_cast<int>(open(i + offset(side).x, j + offset(side).y));
      return (static_cast<int>(open(i, j)) & beyond & Openings::towards(side)) != 0;
    };
    const bool reacts = equation.c.field ? c(i, j) >= least_coefficient : c(i, j) > 0;
    return !reacts && std::none_of(edges.begin(), edges.end(), is_open_face) &&
           !openings.in_region(i, j);
  };
  UnusedCells unused{equation.region, CellSet(around.tile(), is_hole)};
  unused.closed_walls = walls_behind(equation, around.tile(), openings, unused.holes);
  return unused;
}

}  // namespace halolab
