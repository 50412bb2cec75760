#pragma once

#include <algorithm>

#include "halolab/exchange/options.hpp"
#include "halolab/field/array.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/mesh/grid.hpp"
#include "halolab/solver/model/options.hpp"
#include "halolab/solver/model/outline.hpp"
#include "halolab/solver/model/texture.hpp"

// How much memory a rank takes, known before it allocates any.
namespace halolab {

// In bytes.
struct Footprint {
  double fields = 0;    // allocated for fields, on the host or a GPU
  double mapped = 0;    // of the host's address space
  double resident = 0;  // of the host's memory, where a page that is never touched takes none

  // So many arrays of doubles, by what they are and where they lie.
  static Footprint of_fields(double values, int count = 1) {
    return on_host ? of_host_fields(values, count) : Footprint{count * bytes(values), 0, 0};
  }
  static Footprint of_host_fields(double values, int count = 1) {
    const double with_room = count * (bytes(values) + room_around(values));
    // The last huge page is resident as a whole.
    const double beyond_end = std::max(room_around(values) - double{detail::huge_page}, 0.0);
    return {with_room, with_room, count * (bytes(values) + beyond_end)};
  }
  static Footprint of_scratch(double values) { return {0, bytes(values), bytes(values)}; }

  Footprint untouched() const { return {fields, mapped, 0}; }
  Footprint operator+(const Footprint& other) const {
    return {fields + other.fields, mapped + other.mapped, resident + other.resident};
  }
  Footprint& operator+=(const Footprint& other) { return *this = *this + other; }

 private:
  static double bytes(double values) { return values * sizeof(double); }
  static double room_around(double values) {
    const auto size = static_cast<std::size_t>(std::min(bytes(values), 0x1p60));
    return static_cast<double>(detail::room_for_huge_pages(size));
  }
};

// Of two that are never held at once.
inline Footprint larger(const Footprint& a, const Footprint& b) {
  return {std::max(a.fields, b.fields), std::max(a.mapped, b.mapped),
          std::max(a.resident, b.resident)};
}

// The values that a field stores, with its halo and padding.
inline double stored_values(const Box& tile, int halo) {
  return static_cast<double>(storage_box(tile, halo).cells());
}

// What decides the size of one rank's solver.
struct SolverShape {
  const SolverOptions& options;
  OperatorKind kind;
  int coefficient_fields;   // that it is given
  int conductivity_fields;  // among those. They go before the solve
  const CouplingSample& couplings;
  bool has_guess;  // or may be given one
  bool has_sinks;
  bool has_holes;
  const Grid& grid;
  Coordinates coordinates;
  const Decomposition& decomposition;
  int rank;
  int halo;
  ModeSpec mode;
  int threads;

  Box tile() const { return decomposition.tile(rank); }
  Footprint fields(int count) const {
    return Footprint::of_fields(stored_values(tile(), halo), count);
  }
  // Whether a pass may overwrite u, and so leave the spare field untouched.
  bool can_work_in_place() const { return on_host && !mode.overlaps(); }
};

// What a method takes besides the finest level, which all have.
struct MethodMemory {
  bool touches_spare;
  Footprint own{};
  Footprint scratch{};  // which outlives the solver
  // Whatever varies, its operator needs only tables, and it seldom needs refinement.
  bool is_as_if_uniform = false;
  bool has_own_couplings = false;  // which replace the level's
};

// Of one level: u, b and the spare; the operator; tables along its edges; and packed messages.
inline Footprint level_footprint(const SolverShape& shape, const Box& tile, bool touches_spare,
                                 bool has_couplings = true) {
  const double field = stored_values(tile, shape.halo);
  const double width = tile.x.size();
  const double height = tile.y.size();
  const Footprint spare = Footprint::of_fields(field);
  const bool has_fields = shape.kind != OperatorKind::uniform;
  const Footprint couplings =
      Footprint::of_fields(has_fields ? stored_values(tile, shape.halo + 1) : width + height,
                           (has_couplings ? 2 : 0) + (has_fields && shape.has_sinks ? 1 : 0));
  const double walls_or_weights = 2 * (width + height);
  const int columns = std::min(shape.decomposition.x.tiles() - 1, 2);
  const int rows = shape.halo > 1 ? std::min(shape.decomposition.y.tiles() - 1, 2) : 0;
  const double messages = 2 * shape.halo * (columns * height + rows * width);
  return Footprint::of_fields(field, 2) + couplings +
         Footprint::of_fields(walls_or_weights + messages) +
         (touches_spare ? spare : spare.untouched());
}

}  // namespace halolab
