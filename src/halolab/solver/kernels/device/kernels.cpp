// The passes as Kokkos kernels, for GPUs. They run on any back end.
#include <Kokkos_Core.hpp>
#include <algorithm>

#include "halolab/field/for_each_cell.hpp"
#include "halolab/solver/kernels/pass.hpp"

namespace halolab {
namespace {

// Looks up stencils and weights, without tables or division where the operator is regular.
template <class Stencils>
struct CellOperator {
  Stencils a;
  Relaxation relaxation{};

  KOKKOS_FORCEINLINE_FUNCTION CellOperator with(const Relaxation& other) const {
    return {a, other};
  }
  KOKKOS_FORCEINLINE_FUNCTION double relax(int i, int j, const Cross& u, double b) const {
    const Stencil stencil = a(i, j);
    return relaxed(stencil, relaxation_weight(stencil, relaxation.at(i, j)), u, b);
  }
  KOKKOS_FORCEINLINE_FUNCTION double residual_of(int i, int j, const Cross& u, double b) const {
    return residual(a(i, j), u, b);
  }
};

struct RegularOperator {
  Stencil stencil;
  double weight = 0.0;

  KOKKOS_FORCEINLINE_FUNCTION RegularOperator with(const Relaxation& relaxation) const {
    return {stencil, relaxation_weight(stencil, relaxation.omega)};
  }
  KOKKOS_FORCEINLINE_FUNCTION double relax(int, int, const Cross& u, double b) const {
    return relaxed(stencil, weight, u, b);
  }
  KOKKOS_FORCEINLINE_FUNCTION double residual_of(int, int, const Cross& u, double b) const {
    return residual(stencil, u, b);
  }
};

// Where a constant k makes every cell alike.
struct Shortcut {
  Box box;
  RegularOperator op;
};

Shortcut shortcut_of(const TabulatedStencils& a, const Relaxation& relaxation) {
  return {a.regular.within(relaxation.body), RegularOperator{a.typical}.with(relaxation)};
}
Shortcut shortcut_of(const VaryingStencils&, const Relaxation&) { return {}; }

// A block of u in scratch memory, with its even and odd columns apart so that a half-sweep meets
// no bank conflicts.
struct ScratchBlock {
  static constexpr int pairs = 32;
  static constexpr int width = 2 * pairs;
  static constexpr int height = 64;
  static constexpr std::size_t bytes = sizeof(double) * width * height;

  double* data;
  int i0;  // even
  int j0;

  KOKKOS_FORCEINLINE_FUNCTION double& operator()(int i, int j) const {
    return data[(j - j0) * width + (i & 1) * pairs + ((i - i0) >> 1)];
  }
};

using Teams = Kokkos::TeamPolicy<Execution, LightWeight>;

template <class Stencils>
struct RedBlackTeams {
  using Team = Teams::member_type;

  RedBlackPass pass;
  CellOperator<Stencils> general;
  Shortcut shortcut;
  Box part;
  Offset block_size;
  int blocks_across;

  // Shares out the rows of `box`, and each row's pairs of cells, calling `pair(even i, j)`.
  template <class Pair>
  KOKKOS_FORCEINLINE_FUNCTION static void for_pairs(const Team& team, const ScratchBlock& u,
                                                    const Range& rows, const Pair& pair) {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows.size() * ScratchBlock::pairs),
                         [&](unsigned n) {
                           pair(u.i0 + 2 * static_cast<int>(n % ScratchBlock::pairs),
                                rows.begin + static_cast<int>(n / ScratchBlock::pairs));
                         });
    team.team_barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION double entering(int i, int j) const {
    if (!pass.domain.contains(i, j)) return 0.0;
    const double old = pass.u_is_zero ? 0.0 : pass.u(i, j);
    return pass.stages.prolong ? old + pass.transfer.prolonged(i, j) : old;
  }

  template <class Op>
  KOKKOS_FORCEINLINE_FUNCTION void restrict_block(const Team& team, const Op& op,
                                                  const ScratchBlock& u, const Box& block) const {
    const Transfer& transfer = pass.transfer;
    const Box parents{transfer.x.parents(block.x), transfer.y.parents(block.y)};
    const auto r = [&](int i, int j) {
      return op.residual_of(i, j, cross_at(u, i, j), pass.b(i, j));
    };
    const auto restrict_to = [&](int i, int j) {
      if (parents.x.contains(i)) transfer.coarse_b(i, j) = transfer.restricted(r, i, j);
    };
    for_pairs(team, u, parents.y, [&](int i, int coarse_j) {
      restrict_to(transfer.x.parent(i), coarse_j);
      if (!transfer.x.halves) restrict_to(i + 1, coarse_j);
    });
  }

  template <class Op>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Team& team, const Op& op, const Box& block,
                                       const Box& needed) const {
    const Stages& stages = pass.stages;
    constexpr std::size_t bytes = ScratchBlock::bytes;  // device code cannot refer to the member
    const ScratchBlock u{static_cast<double*>(team.team_shmem().get_shmem(bytes)),
                         needed.x.begin & ~1, needed.y.begin};
    for_pairs(team, u, needed.y, [&](int i, int j) {
      u(i, j) = needed.x.contains(i) ? entering(i, j) : 0.0;
      u(i + 1, j) = needed.x.contains(i + 1) ? entering(i + 1, j) : 0.0;
    });
    for (int sweep = 0; sweep < stages.half_sweeps; ++sweep) {
      const Box box = needed.grown(-1 - sweep).within(pass.domain);
      const int colour = stages.colour_of(sweep);
      const Op weighted = op.with(pass.relaxation_of(sweep));
      for_pairs(team, u, box.y, [&](int even, int j) {
        const int i = even + ((colour + j) & 1);
        if (box.x.contains(i)) u(i, j) = weighted.relax(i, j, cross_at(u, i, j), pass.b(i, j));
      });
    }
    if (stages.changes_u()) {
      for_pairs(team, u, block.y, [&](int i, int j) {
        if (block.x.contains(i)) pass.spare(i, j) = u(i, j);
        if (block.x.contains(i + 1)) pass.spare(i + 1, j) = u(i + 1, j);
      });
    }
    if (stages.restrict) restrict_block(team, op, u, block);
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    // Blocks start on even cells, but for the first, so that no other parts two children.
    const int i = (part.x.begin & ~1) + team.league_rank() % blocks_across * block_size.x;
    const int j = (part.y.begin & ~1) + team.league_rank() / blocks_across * block_size.y;
    const Box block = part.within({{i, i + block_size.x}, {j, j + block_size.y}});
    const Box needed = pass.needed_after(0, block);
    if (needed.within(shortcut.box) == needed) {
      run(team, shortcut.op, block, needed);
    } else {
      run(team, general, block, needed);
    }
  }
};

template <class Stencils>
void launch_teams(const Stencils& a, const RedBlackPass& pass, const Box& part) {
  const int rings = pass.stages.half_sweeps + (pass.stages.needs_residual() ? 1 : 0);
  const int margins = 2 * (rings + rings % 2);
  const Offset block{ScratchBlock::width - margins, ScratchBlock::height - margins};
  const int across = (part.x.end - (part.x.begin & ~1) - 1) / block.x + 1;
  const int down = (part.y.end - (part.y.begin & ~1) - 1) / block.y + 1;
  const RedBlackTeams<Stencils> kernel{pass, {a},   shortcut_of(a, pass.relaxation_of(0)),
                                       part, block, across};
  const auto teams_of = [&](int threads) {
    Teams teams(across * down, threads);
    teams.set_scratch_size(0, Kokkos::PerTeam(ScratchBlock::bytes));
    return teams;
  };
  // The registers that the compiler gave the kernel may allow fewer threads than would be best.
  const int most_threads = teams_of(1).team_size_max(kernel, Kokkos::ParallelForTag{});
  Kokkos::parallel_for("halolab::red_black::teams",
                       teams_of(std::min(on_host ? 1 : 256, most_threads)), kernel);
}

template <class Stencils>
void launch_jacobi(const Stencils& a, const PassFields& pass, double omega, const Box& part) {
  const CellOperator<Stencils> general{a, {omega}};
  const Shortcut shortcut = shortcut_of(a, {omega});
  const Cells u = pass.u;
  const Cells b = pass.b;
  const Cells spare = pass.spare;
  for_each_cell(
      "halolab::jacobi::sweep", part, KOKKOS_LAMBDA(int i, int j) {
        const Cross cross = cross_at(u, i, j);
        const double source = b(i, j);
        spare(i, j) = shortcut.box.contains(i, j) ? shortcut.op.relax(i, j, cross, source)
                                                  : general.relax(i, j, cross, source);
      });
}

}  // namespace

void red_black_teams(const Operator& op, const RedBlackPass& pass, const Box& part) {
  op.visit_in_rows([&](const auto& a) { launch_teams(a, pass, part); });
}

void jacobi_kernel(const Operator& op, const PassFields& pass, double omega, const Box& part) {
  op.visit_in_rows([&](const auto& a) { launch_jacobi(a, pass, omega, part); });
}

}  // namespace halolab
