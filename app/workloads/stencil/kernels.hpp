#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>

#include "halolab/field/hash.hpp"
#include "halolab/field/largest.hpp"
#include "halolab/input/workload_config.hpp"
#include "halolab/mesh/active_cells.hpp"

// The loops over a group of a workload's fields, whose values are unsigned integers.
namespace halolab::app {

template <class Word>
struct GroupValues {
  Word* first;  // of the first stored cell of the first field
  Box stored;
  int levels;
  int first_field;  // among all the workload's
  std::ptrdiff_t field_stride;

  KOKKOS_FORCEINLINE_FUNCTION std::ptrdiff_t distance(int columns, int rows) const {
    return (std::ptrdiff_t{rows} * (stored.x.end - stored.x.begin) + columns) * levels;
  }
  KOKKOS_FORCEINLINE_FUNCTION Word* at(int field, int i, int j) const {
    return first + field * field_stride + distance(i - stored.x.begin, j - stored.y.begin);
  }
  // Tells this value from all others, whatever the tiles.
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t key(int field, int i, int j, int level) const {
    return scrambled(hash_of_cell(i, j) + (std::uint64_t(first_field + field) << 32U) + level);
  }
};

// The values of a run that one thread takes: all on a CPU, and every so many on a GPU.
struct Lane {
  int first;
  int stride;
};

// Calls `body(field, row, columns, lane)` for each field, and the part of each run inside
// `columns`.
template <class Body>
struct RunLoop {
  using Teams = Kokkos::TeamPolicy<Execution, LightWeight>;

  const CellRun* runs;
  int run_count;
  Range columns;
  Body body;

  KOKKOS_INLINE_FUNCTION void visit(std::int64_t item, Lane lane) const {
    const CellRun run = runs[item % run_count];
    const Range part = run.x.within(columns);
    if (!part.empty()) body(static_cast<int>(item / run_count), run.row, part, lane);
  }
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const { visit(item, {0, 1}); }
  KOKKOS_INLINE_FUNCTION void operator()(const Teams::member_type& team) const {
    visit(team.league_rank(), {team.team_rank(), team.team_size()});
  }

  void launch(const char* label, const FieldGroup& group) const {
    const std::int64_t items = std::int64_t{group.count} * run_count;
    if (items == 0 || columns.empty()) return;
    if constexpr (!on_host) {
      Kokkos::parallel_for(label, Teams(static_cast<int>(items), Kokkos::AUTO), *this);
    } else if (1.0 * items * columns.size() * group.levels >= cells_worth_threads) {
      using Items = Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::int64_t>>;
      Kokkos::parallel_for(label, Items(0, items), *this);
    } else {
      for (std::int64_t item = 0; item < items; ++item) (*this)(item);
    }
  }
};

template <class Word>
struct FirstValues {
  GroupValues<Word> values;

  KOKKOS_INLINE_FUNCTION void operator()(int field, int j, Range columns, Lane lane) const {
    for (int i = columns.begin + lane.first; i < columns.end; i += lane.stride) {
      for (int level = 0; level < values.levels; ++level)
        values.at(field, i, j)[level] = static_cast<Word>(values.key(field, i, j, level));
    }
  }
};

// Takes in the stencil's values by sums, a difference and an exclusive or. So a change to any one
// changes the result, their order matters, and the rotation carries high bits back to the low ones.
// A pass takes as many points of the quadrant as a CPU has registers for.
template <class Word>
struct Mixture {
  static constexpr int points_a_pass = 3;

  GroupValues<Word> old_values;
  Word* new_first;
  const Offset* quadrant;
  int quadrant_size;

  KOKKOS_INLINE_FUNCTION void operator()(int field, int j, Range columns, Lane lane) const {
    constexpr int values_in_cache = on_host ? 1024 : 1 << 30;
    const Word* const from = old_values.at(field, columns.begin, j);
    const std::ptrdiff_t count = std::ptrdiff_t{columns.size()} * old_values.levels;
    for (std::ptrdiff_t done = 0; done < count; done += values_in_cache) {
      const int piece = count - done < values_in_cache ? int(count - done) : values_in_cache;
      for (int point = 0; point < quadrant_size; point += points_a_pass) {
        if (quadrant_size - point == 1) {
          pass<1>(from + done, piece, point, lane);
        } else if (quadrant_size - point == 2) {
          pass<2>(from + done, piece, point, lane);
        } else {
          pass<points_a_pass>(from + done, piece, point, lane);
        }
      }
    }
  }

  template <int points>
  KOKKOS_FORCEINLINE_FUNCTION void pass(const Word* centre, int count, int first_point,
                                        Lane lane) const {
    constexpr unsigned rotation = 13;
    Word* const to = new_first + (centre - old_values.first);
    const Word* const so_far = first_point == 0 ? centre : to;
    std::ptrdiff_t along[points];
    std::ptrdiff_t across[points];
    for (int p = 0; p < points; ++p) {
      const Offset point = quadrant[first_point + p];
      along[p] = old_values.distance(point.x, point.y);
      across[p] = old_values.distance(-point.y, point.x);
    }
    const int stride = on_host ? 1 : lane.stride;
    HALOLAB_INDEPENDENT
    for (int n = lane.first; n < count; n += stride) {
      Word mixed = so_far[n];
      for (int p = 0; p < points; ++p) {
        mixed = (mixed + centre[n + along[p]]) ^ centre[n + across[p]];
        mixed += centre[n - across[p]] - centre[n - along[p]];
      }
      to[n] = mixed << rotation | mixed >> (8 * sizeof(Word) - rotation);
    }
  }
};

// A value of 0 adds nothing, so it does not matter who holds the cells that are not active.
template <class Word>
std::uint64_t checksum_of(const GroupValues<Word>& values, int field, const Box& tile) {
  return reduce_cells<Hash>(
             "halolab::workload::checksum", tile,
             KOKKOS_LAMBDA(int i, int j, Hash& hash) {
               for (int level = 0; level < values.levels; ++level) {
                 hash.value += (values.key(field, i, j, level) | 1U) *
                               scrambled(values.at(field, i, j)[level]);
               }
             })
      .value;
}

template <class Word>
mpi::Located largest_of(const GroupValues<Word>& values, const Box& tile, int nx) {
  return locate_largest(
      "halolab::workload::largest", tile, nx, KOKKOS_LAMBDA(int i, int j) {
        return static_cast<int>(*values.at(0, i, j) >> (8 * sizeof(Word) - 31)) * 0x1p-31;
      });
}

}  // namespace halolab::app
