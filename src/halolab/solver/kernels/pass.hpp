#pragma once

#include <array>

#include "halolab/field/for_each_cell.hpp"
#include "halolab/mpi/communicator.hpp"
#include "halolab/solver/kernels/transfer.hpp"
#include "halolab/solver/operator/operator.hpp"

namespace halolab {

// On an odd period, the seam has the colour of its neighbour across the period's ends. So a
// half-sweep takes two phases, and no cell relaxes at the same time as one that it reads.
enum class Phase { body, seams };

// The relaxation weight of each half-sweep in order. The last one holds for all that follow.
class Omegas {
 public:
  template <class... More>
  constexpr Omegas(double first, More... more)
      : each_{first, more...}, size_(1 + sizeof...(more)) {}  // NOLINT(google-explicit-constructor)

  constexpr int size() const { return size_; }
  void append(double omega) { each_.at(size_++) = omega; }
  // Multiplies each one's distance from 1.
  void temper(double factor) {
    for (double& omega : each_) omega = 1 + factor * (omega - 1);
  }
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int n) const {
    return each_[n < size_ ? n : size_ - 1];
  }
  Omegas from(int first) const {
    Omegas rest{(*this)(first)};
    for (int n = first + 1; n < size_; ++n) rest.append(each_[n]);
    return rest;
  }

 private:
  std::array<double, 9> each_;  // as many as any visit of a cycle has
  int size_;
};

// Red-black stages, in the order in which they run.
struct Stages {
  bool prolong = false;  // add the coarser level's correction to u
  int half_sweeps = 0;
  Colour first = Colour::red;
  Omegas omegas{1.0};
  bool leaves_seams = false;  // their phase follows the pass, which has only one half-sweep
  bool measure = false;       // find the largest residual
  bool restrict = false;      // sum the residual into the coarser level's b

  KOKKOS_FORCEINLINE_FUNCTION bool changes_u() const { return prolong || half_sweeps > 0; }
  KOKKOS_FORCEINLINE_FUNCTION bool needs_residual() const { return measure || restrict; }
  // 0 for red.
  KOKKOS_FORCEINLINE_FUNCTION int colour_of(int half_sweep) const {
    return (static_cast<int>(first) + half_sweep) & 1;
  }

  // The cell on both seams touches only cells on one, so it can go with the body.
  KOKKOS_FORCEINLINE_FUNCTION Relaxation relaxation_of(int half_sweep, const Box& body,
                                                       Phase phase) const {
    const double omega = omegas(half_sweep);
    return phase == Phase::body ? Relaxation{omega, body, 0.0, omega}
                                : Relaxation{0.0, body, omega, 0.0};
  }
};

// What one trip through memory reads and writes.
struct PassFields {
  Cells u;
  Cells b;
  Cells spare;   // takes the new u
  Box domain;    // beyond it u is zero
  Box readable;  // of u and b
};

// Stages that fit in one halo. Each stage leaves one ring fewer valid than it found, so a block of
// results starts from a larger box and works inwards, repeating a little of its neighbours' work.
struct RedBlackPass : PassFields {
  Stages stages;
  bool u_is_zero = false;
  Box body;
  Transfer transfer;
  int nx = 0;
  bool in_place = false;  // u takes the new u, and the spare keeps old rows that threads share

  KOKKOS_FORCEINLINE_FUNCTION Relaxation relaxation_of(int half_sweep) const {
    return stages.relaxation_of(half_sweep, body, Phase::body);
  }
  // A block restricts to the parents of its first children, so it may need one cell more.
  KOKKOS_FORCEINLINE_FUNCTION Box residual_box(const Box& block) const {
    if (!stages.restrict) return block;
    return {{block.x.begin, transfer.x.children(transfer.x.parents(block.x)).end},
            {block.y.begin, transfer.y.children(transfer.y.parents(block.y)).end}};
  }
  // Where u must be right once this many half-sweeps are done.
  KOKKOS_FORCEINLINE_FUNCTION Box needed_after(int half_sweeps, const Box& block) const {
    return residual_box(block).grown(stages.half_sweeps - half_sweeps +
                                     (stages.needs_residual() ? 1 : 0));
  }
};

// Neither the wavefront nor the teams can follow the colours across the ends of an odd period. A
// CPU fuses stages all the same, on copies of the cells along the seam, which pays if those are
// few. Otherwise a pass takes only the first phase of one half-sweep, even in a period of one cell.
inline bool can_fuse_seam(int cells_of_ring) { return on_host && cells_of_ring >= 64; }
inline bool has_unfused_seam(const Geometry& geometry) {
  const auto along = [](const LevelAxis& axis) {
    return axis.has_odd_period() && !can_fuse_seam(axis.cells);
  };
  return along(geometry.x) || along(geometry.y);
}

// In one pass. The seams' phases need a ring, or else an exchange of their own.
inline int half_sweeps_within(int rings, const Geometry& geometry) {
  return geometry.has_seam() && rings > 1 ? rings - 1 : rings;
}

// For CPUs: a wavefront over rows that stay in cache. Returns the largest residual, if measured.
mpi::Located red_black_wavefront(const Operator& op, const RedBlackPass& pass, const Box& part);
// The same on a level whose seams can be fused, for stages that change u.
mpi::Located red_black_across_seams(const Operator& op, const Geometry& geometry,
                                    const RedBlackPass& pass, const Box& part);
void jacobi_wavefront(const Operator& op, const PassFields& pass, int sweeps, double omega,
                      const Box& part);

// For GPUs: a team for each block, working in scratch memory. It does not measure.
void red_black_teams(const Operator& op, const RedBlackPass& pass, const Box& part);
void jacobi_kernel(const Operator& op, const PassFields& pass, double omega, const Box& part);
// The most rings that a block in scratch memory can afford.
inline constexpr int team_rings = 10;

}  // namespace halolab
