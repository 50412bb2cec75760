#pragma once

#include <Kokkos_Core.hpp>

#include "halolab/field/for_each_cell.hpp"
#include "halolab/solver/methods/aggregation/blocks.hpp"
#include "halolab/solver/operator/stencil.hpp"

// The operator of an aggregation level. A coarse cell holds an unknown for each part of it that is
// well connected, and an unknown is linked to others in its cell and in the four around it. Most
// cells have just one, so the first unknowns form a five-point grid, whose loops vectorise. Further
// unknowns, and all other links, are in lists.
namespace halolab::aggregation {

// The number that stands for no unknown. Its correction is always zero.
inline constexpr int nowhere = 0;

// The places of a tile's cells and of a ring of ghosts: by row, the red ones before the black, and
// from left to right. So the cells of a half-sweep are next to each other. A cell's place is also
// the number of its first unknown. Tiles start on even cells.
struct CellOrder {
  Box tile;
  int margin = tile.x.size() < 128 ? 1 : 8;  // long rows start on cache lines
  int pitch = margin * (tile.x.size() / 2 / margin + 2);

  int places() const { return 2 * pitch * (tile.y.size() + 2); }
  KOKKOS_FORCEINLINE_FUNCTION int place_of(int i, int j) const {
    return (2 * (j - tile.y.begin + 1) + ((i + j) & 1)) * pitch + ((i - tile.x.begin) >> 1) +
           margin;
  }

  // Calls `visit(i, j)` for the tile's cells in some rows, in that order.
  template <class Visit>
  void visit(const Range& rows, const Visit& visit) const {
    for (int j = rows.begin; j < rows.end; ++j) {
      for (const int colour : {0, 1}) {
        for (int i = tile.x.begin + ((j + colour) & 1); i < tile.x.end; i += 2) visit(i, j);
      }
    }
  }
};

// The unknowns of one cell, its members, numbered from 0. A cell of holes has a first unknown too,
// without links.
struct CellUnknowns {
  int first;
  Range further;

  int size() const { return 1 + further.size(); }
  int operator[](int member) const { return member == 0 ? first : further.begin + member - 1; }
};

// Some links of one unknown, which add to its residual at once. Those left over have no coupling.
struct LinkGroup {
  static constexpr int size = 4;

  double coupling[size];
  int far[size];
  int own;

  KOKKOS_FORCEINLINE_FUNCTION double inflow(const double* u) const {
    const double centre = u[own];
    double sum = coupling[0] * (u[far[0]] - centre);
    for (int n = 1; n < size; ++n) sum = multiply_add(coupling[n], u[far[n]] - centre, sum);
    return sum;
  }
};

// Cells of one colour that follow each other in a row.
struct Run {
  Range first_unknowns;
  Range further_unknowns;
  Range links;
  // From a first unknown's number to its neighbours'.
  int to_west;
  int to_south;
  int to_north;

  // Calls `body(n)` for all unknowns, in any order.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_unknown(Body body) const {
    for_each_in(first_unknowns, body);
    for_each_in(further_unknowns, body);
  }
  // The same in order, for a body that looks up parents. Vectorised, that is slower, or a race.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_unknown_in_order(Body body) const {
    for (int n = first_unknowns.begin; n < first_unknowns.end; ++n) body(n);
    for (int n = further_unknowns.begin; n < further_unknowns.end; ++n) body(n);
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_in(Range unknowns, Body body) {
    HALOLAB_INDEPENDENT
    for (int n = unknowns.begin; n < unknowns.end; ++n) body(n);
  }
};

// What a kernel captures. It owns nothing.
struct Graph {
  CellOrder order;
  // By place, and one more.
  const int* first_further_unknown;
  const int* first_link;
  // By first unknown: its couplings to those of the cells before it.
  const double* west;
  const double* south;
  // By unknown.
  const double* sink;
  const double* weight;  // of relaxation; zero for an unknown that is a whole pocket
  const LinkGroup* links;

  KOKKOS_FORCEINLINE_FUNCTION Run run_of(const Range& columns, int j, Colour colour) const {
    const auto from = [&](int i) { return i + ((i + j + static_cast<int>(colour)) & 1); };
    const int i = from(columns.begin);
    const int begin = order.place_of(i, j);
    const int end = begin + (from(columns.end) - i) / 2;
    return {{begin, end},
            {first_further_unknown[begin], first_further_unknown[end]},
            {first_link[begin], first_link[end]},
            order.place_of(i - 1, j) - begin,
            order.place_of(i, j - 1) - begin,
            order.place_of(i, j + 1) - begin};
  }

  // Without its listed links.
  KOKKOS_FORCEINLINE_FUNCTION double first_unknown_residual(const Run& run, int n, const double* u,
                                                            double b) const {
    const int to_east = run.to_west + 1;
    return residual(
        {west[n], west[n + to_east], south[n], south[n + run.to_north], sink[n]},
        {u[n], u[n + run.to_west], u[n + to_east], u[n + run.to_south], u[n + run.to_north]}, b);
  }

  // r = b(n) - A u, from differences of u as on the finest level.
  template <class Source>
  KOKKOS_FORCEINLINE_FUNCTION void store_residual(Run run, const double* u, Source b,
                                                  double* r) const {
    Graph graph = *this;  // a copy stays in registers
    Run::for_each_in(run.first_unknowns,
                     [=](int n) { r[n] = graph.first_unknown_residual(run, n, u, b(n)); });
    Run::for_each_in(run.further_unknowns,
                     [=](int n) { r[n] = multiply_add(-graph.sink[n], u[n], b(n)); });
    for (int n = run.links.begin; n < run.links.end; ++n)
      r[graph.links[n].own] += graph.links[n].inflow(u);
  }
};

// Calls `body(run)` on runs that cover the cells of one colour.
template <class Body>
void for_each_run(const char* label, const Graph& graph, const Box& box, Colour colour, Body body) {
  if constexpr (on_host) {
    for (int j = box.y.begin; j < box.y.end; ++j) body(graph.run_of(box.x, j, colour));
  } else {
    for_each_cell(
        label, box, colour, KOKKOS_LAMBDA(int i, int j) {
          body(graph.run_of({i, i + 1}, j, colour));
        });
  }
}

template <class Body>
void for_each_run(const char* label, const Graph& graph, const Box& box, const Body& body) {
  for (const Colour colour : {Colour::red, Colour::black})
    for_each_run(label, graph, box, colour, body);
}

// The same for whole blocks. The runs of one block follow each other, in the graph's order.
template <class Body>
void for_each_run_by_block(const char* label, const Graph& graph, const Box& blocks, Body body) {
  const auto in_order = KOKKOS_LAMBDA(const Box& some) {
    const Box cells = cells_of(some).within(graph.order.tile);
    for (int j = cells.y.begin; j < cells.y.end; ++j) {
      body(graph.run_of(cells.x, j, Colour::red));
      body(graph.run_of(cells.x, j, Colour::black));
    }
  };
  if constexpr (on_host) {
    if (!blocks.empty()) in_order(blocks);
  } else {
    for_each_cell(
        label, blocks, KOKKOS_LAMBDA(int i, int j) {
          in_order({{i, i + 1}, {j, j + 1}});
        });
  }
}

}  // namespace halolab::aggregation
