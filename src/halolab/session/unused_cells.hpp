#pragma once

#include <cstdint>

#include "halolab/field/array.hpp"
#include "halolab/mpi/communicator.hpp"
#include "halolab/solver/model/equation.hpp"

// Where a problem never reads its input, so that values may be missing there.
namespace halolab {

// Some cells of a box, as a kernel reads them: one bit each, with whole words to a row.
struct CellBits {
  static constexpr int bits_a_word = 32;

  Box box{};
  const std::uint32_t* words = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION std::ptrdiff_t words_a_row() const {
    return (box.x.size() + bits_a_word - 1) / bits_a_word;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int i, int j) const {
    if (words == nullptr) return false;
    const int column = i - box.x.begin;
    const std::uint32_t word = words[(j - box.y.begin) * words_a_row() + column / bits_a_word];
    return ((word >> (column % bits_a_word)) & 1U) != 0;
  }
};

// The memory of such bits. Copies share it.
struct CellSet {
  Box box{};
  DeviceArray<std::uint32_t> words{};
  HostArray<std::uint32_t> host_words{};

  // Whether it was made from some cells, even if none of them is a member.
  explicit operator bool() const { return !box.empty(); }
  CellBits at() const { return {box, words.data()}; }
  bool contains(int i, int j) const { return CellBits{box, host_words.data()}(i, j); }
};

struct UnusedCells {
  Coefficient regions{};  // other than 0 in their cells
  CellSet holes{};        // made on all ranks or on none
  // The cells along each side whose face on it carries no flow, whatever its value.
  PerEdge<CellSet> closed_walls{};

  bool has_cells() const { return !regions.is_zero() || holes; }
};

// The cells of the tile that lie along a side of the grid, if any.
inline Box cells_along(const Grid& grid, const Box& tile, Side side) {
  return rim(grid.box(), side, 1).within(tile);
}

// The cells of the tile whose k closes all of their faces.
CellSet closed_cells(const Equation& equation);

// The cells along each side whose face on it lies behind a region, a k of 0 or one of the holes.
PerEdge<CellSet> closed_walls(const Equation& equation, const Box& tile, const CellSet& holes = {});

// Collective, for an equation that is complete. Its holes are those of the solver: cells without an
// open face or a reaction.
UnusedCells unused_cells(const mpi::Communicator& comm, const Distribution& distribution,
                         const Equation& equation);

}  // namespace halolab
