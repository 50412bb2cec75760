#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "halolab/exchange/exchanger.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/measure/clock.hpp"
#include "halolab/solver/operator.hpp"
#include "halolab/solver/problem.hpp"

namespace halolab {

// The rows of the table of times. Stages that share a pass over memory share a row.
enum class Work { smooth, down, up, up_and_down, residual, vectors, exchange, gather };

constexpr auto names(Work) {
  return std::array{"smooth", "down", "up", "up+down", "residual", "vectors", "exchange", "gather"};
}

// The fields of A u = b on one level. A pass that cannot work in place reads u and writes the
// spare, and then the two swap.
struct System {
  Field u;
  Field spare;
  Field b;
  bool u_is_zero = false;  // whatever its memory holds

  void take_spare() {
    std::swap(u, spare);
    u_is_zero = false;
  }
};

// One grid: this rank's tile of it, its operator and its exchange.
class Level {
 public:
  // Collective. The operator is set afterwards, since making it can take exchanges.
  Level(const mpi::Communicator& comm, const Geometry& geometry, const Distribution& distribution,
        Corners with_corners)
      : comm_(comm),
        geometry_(geometry),
        distribution_(distribution),
        tile_(distribution.decomposition.tile(comm.rank())),
        exchanger_(comm, distribution.decomposition, distribution.halo, with_corners,
                   distribution.exchange) {}

  const mpi::Communicator& comm() const { return comm_; }
  const Geometry& geometry() const { return geometry_; }
  const Distribution& distribution() const { return distribution_; }
  const Box& tile() const { return tile_; }
  int halo() const { return distribution_.halo; }
  const Operator& op() const { return operator_; }
  void set_operator(Operator op) { operator_ = std::move(op); }
  Field new_field(const std::string& label) const { return make_unset_field(label, tile_, halo()); }

  // A red-black wavefront stores a row long after it has read it, so it can overwrite u, unless
  // it has to come back for the tile's frame.
  bool works_in_place() const { return on_host && !exchanger_.overlaps(); }
  // A spare that never becomes u needs no zeros around it, and most of it is never touched.
  Field new_spare(const Box& tile) const {
    return (works_in_place() ? make_scratch_field : make_unset_field)("spare", tile, halo());
  }

  double seconds(Work work) const { return seconds_[static_cast<std::size_t>(work)]; }
  void reset_seconds() { seconds_ = {}; }

  template <class Action>
  void timed(Work work, const Action& action) {
    const Stopwatch watch;
    action();
    seconds_[static_cast<std::size_t>(work)] += watch.seconds();
  }

  template <class Kernels>
  void compute(Work work, const Kernels& kernels) {
    timed(work, [&] {
      const Timeline::Scope scope(comm_.timeline(), Activity::compute);
      kernels();
      // Waiting for a GPU's small kernels would cost more than they do.
      if (tile_.cells() > (1 << 20) || comm_.timeline().on()) finish_kernels();
    });
  }

  void exchange(const Field& field) {
    timed(Work::exchange, [&] { exchanger_.exchange(field); });
  }

  // Exchanges `field` and calls `kernels(part, readable)` on parts that cover the tile. They may
  // read `rings` cells around their part, and anything else in `readable`.
  template <class Kernels>
  void compute_with_halo(Work work, const Field& field, int rings, const Kernels& kernels) {
    const Box haloed = tile_.grown(halo());
    if (!exchanger_.overlaps()) {
      exchange(field);
      return compute(work, [&] { kernels(tile_, haloed); });
    }
    const Box interior = tile_.grown(-rings);
    const Stopwatch starting;
    Exchanger::Pending pending = exchanger_.start(field);
    seconds_[static_cast<std::size_t>(Work::exchange)] += starting.seconds();
    if (!interior.empty()) compute(work, [&] { kernels(interior, tile_); });
    timed(Work::exchange, [&] { pending.finish(); });
    compute(work, [&] {
      for (const Box& part : frame(tile_, interior)) {
        if (!part.empty()) kernels(part, haloed);
      }
    });
  }

 private:
  const mpi::Communicator& comm_;
  Geometry geometry_;
  Distribution distribution_;
  Box tile_;
  Exchanger exchanger_;
  Operator operator_;
  std::array<double, names(Work{}).size()> seconds_{};
};

}  // namespace halolab
