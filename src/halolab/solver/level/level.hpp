#pragma once

#include <string>
#include <utility>

#include "halolab/exchange/field_exchanger.hpp"
#include "halolab/field/exact_sum.hpp"
#include "halolab/solver/level/interior.hpp"
#include "halolab/solver/level/timed_level.hpp"
#include "halolab/solver/model/equation.hpp"
#include "halolab/solver/operator/operator.hpp"

namespace halolab {

// The fields of A u = b on one level. A pass that cannot work in place reads u and writes the
// spare, and then the two swap.
struct System {
  Field u;
  Field spare;
  Field b;
  bool u_is_zero = false;     // whatever its memory holds
  bool b_lacks_halo = false;  // with u zero, the first pass then exchanges b

  void take_spare() {
    std::swap(u, spare);
    u_is_zero = false;
  }
};

// The u of a solve, as kernels read it: one field, or after iterative refinement the sum of two.
struct Iterate {
  Cells leading;
  Cells trailing{};  // if there is one, it holds the digits that the leading part has no room for

  KOKKOS_FORCEINLINE_FUNCTION double trailing_at(int i, int j) const {
    return trailing.data != nullptr ? trailing(i, j) : 0.0;
  }
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j) const {
    return leading(i, j) + trailing_at(i, j);
  }
  // From a cell to its neighbour, with the digits of both parts.
  KOKKOS_FORCEINLINE_FUNCTION double rise(int i, int j, Offset step) const {
    return (leading(i + step.x, j + step.y) - leading(i, j)) +
           (trailing_at(i + step.x, j + step.y) - trailing_at(i, j));
  }
};

// One grid: this rank's tile of it, its operator and its exchange.
class Level : public TimedLevel {
 public:
  // Collective. The operator is set afterwards, since making it can take exchanges.
  Level(const mpi::Communicator& ranks, const Geometry& geometry, const Distribution& distribution,
        Ghosts needed, int depth = 0)
      : TimedLevel(ranks, distribution.decomposition, depth),
        geometry_(geometry),
        distribution_(distribution),
        exchanger_(ranks, distribution.decomposition, distribution.halo, needed,
                   distribution.exchange) {}

  const Geometry& geometry() const { return geometry_; }
  const Distribution& distribution() const { return distribution_; }
  int halo() const { return distribution_.halo; }
  const Operator& op() const { return operator_; }
  void set_operator(Operator op) { operator_ = std::move(op); }
  Field new_field(const std::string& label) const {
    return make_unset_field(label, tile(), halo());
  }

  // A red-black wavefront stores a row long after it has read it, so it can overwrite u, unless it
  // has to come back for the rest of the tile.
  bool works_in_place(const Box& part) const { return on_host && part == tile(); }
  // A spare that never becomes u needs no zeros around it, and most of it is never touched.
  Field new_spare(const Box& cells) const {
    const bool becomes_u = !on_host || exchanger_.overlaps();
    return (becomes_u ? make_unset_field : make_scratch_field)("spare", cells, halo());
  }

  void exchange(const Field& field) {
    timed(Work::exchange, [&] { exchanger_.exchange(field); });
  }

  // Exchanges `field` and calls `kernels(part, readable)` on parts that cover the tile. They may
  // read the reach's rings around their part, and anything else in `readable`. With overlap, bands
  // of the interior go first, but only for as long as the messages take.
  template <class Kernels>
  void compute_with_halo(Work work, const Field& field, const Reach& reach,
                         const Kernels& kernels) {
    const Box haloed = tile().grown(halo());
    if (!exchanger_.overlaps()) {
      exchange(field);
      return compute(work, [&] { kernels(tile(), haloed); });
    }
    Interior interior(distribution_, comm().rank(), reach);
    timed(Work::exchange, [&] { exchanger_.start(field); });
    while (interior.has_bands() && !arrives_within(interior.patience())) {
      compute(work, [&] { kernels(interior.take_band(), interior.readable()); });
    }
    timed(Work::exchange, [&] { exchanger_.finish(); });
    compute_around(work, interior.taken(), [&](const Box& part) { kernels(part, haloed); });
  }

  // Calls `kernels(part)` on parts that cover the tile, to write `field` there, and exchanges it.
  // With overlap, the cells that the neighbours need go first.
  template <class Kernels>
  void compute_and_exchange(Work work, const Field& field, const Kernels& kernels) {
    const Box unsent = exchanger_.overlaps() ? unsent_cells(distribution_, comm().rank()) : Box{};
    compute_around(work, unsent, kernels);
    if (unsent.empty()) return exchange(field);
    timed(Work::exchange, [&] { exchanger_.start(field); });
    compute(work, [&] { kernels(unsent); });
    timed(Work::exchange, [&] { exchanger_.finish(); });
  }

 private:
  bool arrives_within(double patience) {
    bool arrived = false;
    timed(Work::exchange, [&] {
      const Timeline::Scope scope(comm().timeline(), Activity::wait);
      const Stopwatch waited;
      comm().poll_until(
          [&] { return (arrived = exchanger_.progress()) || waited.seconds() >= patience; });
    });
    return arrived;
  }

  template <class Kernels>
  void compute_around(Work work, const Box& hole, const Kernels& kernels) {
    compute(work, [&] {
      for (const Box& part : frame(tile(), hole)) {
        if (!part.empty()) kernels(part);
      }
    });
  }

  Geometry geometry_;
  Distribution distribution_;
  FieldExchanger exchanger_;
  Operator operator_;
};

// Collective. Of a term that is per volume of a cell of weight 1, and at most about `expected`.
template <class Term>
double integral(const char* label, const Level& level, const Box& box, const Term& term,
                double expected = 0.0) {
  return exact_sum(label, level.comm(), box, term, expected).value * level.geometry().cell_volume();
}

}  // namespace halolab
