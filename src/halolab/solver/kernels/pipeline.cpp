#include "halolab/solver/kernels/pipeline.hpp"

#include <algorithm>
#include <utility>

#include "halolab/solver/kernels/reference.hpp"
#include "halolab/solver/level/residual.hpp"

namespace halolab {
namespace {

// The seams' phase reaches one ring further, across the period's ends. Restriction's ring can
// serve: a tile needs that only towards a next tile, which is a halo wide, so that side crosses no
// end.
int rings_used(const Level& level, const Stages& stages, const Transfer& transfer) {
  const bool takes_seams =
      level.geometry().has_seam() && stages.half_sweeps > 0 && !stages.leaves_seams;
  return stages.half_sweeps + (stages.needs_residual() ? 1 : 0) +
         std::max(takes_seams ? 1 : 0, stages.restrict ? transfer.restriction_rings : 0);
}

int rings_allowed(const Level& level, const Stages& stages, const Transfer& transfer) {
  if (has_unfused_seam(level.geometry())) return stages.prolong ? 0 : 1;
  const int rings = on_host ? level.halo() : std::min(level.halo(), team_rings);
  return stages.prolong ? std::min(rings, transfer.prolongation_rings) : rings;
}

Work work_of(const Stages& stages) {
  if (stages.prolong) return stages.restrict ? Work::up_and_down : Work::up;
  return stages.restrict ? Work::down : Work::smooth;
}

PassFields fields_of(const Level& level, const System& system, const Box& readable) {
  return {system.u.cells(), system.b.cells(), system.spare.cells(), level.geometry().domain(),
          readable};
}

mpi::Located run_pass(Level& level, System& system, const Stages& stages, const Transfer& transfer,
                      Work work) {
  mpi::Located peak;
  bool in_place = false;
  const bool fuses_seams = level.geometry().has_odd_period() && !has_unfused_seam(level.geometry());
  const auto kernels = [&](const Box& part, const Box& readable) {
    in_place = level.works_in_place(part);
    const RedBlackPass pass{fields_of(level, system, readable),
                            stages,
                            system.u_is_zero,
                            level.geometry().off_seams(),
                            transfer,
                            level.geometry().x.cells,
                            in_place};
    if constexpr (!on_host) {
      red_black_teams(level.op(), pass, part);
    } else if (stages.changes_u() && fuses_seams) {
      peak.join(red_black_across_seams(level.op(), level.geometry(), pass, part));
    } else {
      peak.join(red_black_wavefront(level.op(), pass, part));
    }
  };
  const int rings = rings_used(level, stages, transfer);
  // One ring more, since a part can end between two children.
  const Reach reach{rings + (stages.restrict ? 1 : 0), stages.changes_u() && !system.u_is_zero};
  if (std::exchange(system.b_lacks_halo, false)) {
    level.compute_with_halo(work, system.b, reach, kernels);
  } else if (system.u_is_zero || rings == 0) {
    level.compute(work, [&] { kernels(level.tile(), level.tile().grown(level.halo())); });
  } else {
    level.compute_with_halo(work, system.u, reach, kernels);
  }
  if (stages.changes_u()) {
    if (!in_place) system.take_spare();
    system.u_is_zero = false;
  }
  return peak;
}

// The residual and its restriction, on their own.
mpi::Located run_residual(Level& level, System& system, const Stages& stages,
                          const Transfer& transfer, Work work) {
  if (system.u_is_zero || rings_used(level, stages, transfer) <= level.halo()) {
    return run_pass(level, system, stages, transfer, work);
  }
  // The halo is too narrow to compute a neighbour's residual, so it is exchanged instead.
  store_residual(level, system, system.spare);
  level.exchange(system.spare);
  System stored{.u = system.u, .spare = {}, .b = system.spare, .u_is_zero = true};
  return run_pass(level, stored, stages, transfer, work);
}

mpi::Located run_passes(Level& level, System& system, Stages rest, const Transfer& transfer) {
  const Work work = work_of(rest);
  while (rest.changes_u()) {
    const int allowed = rings_allowed(level, rest, transfer);
    if (rings_used(level, rest, transfer) <= allowed)
      return run_pass(level, system, rest, transfer, work);

    Stages head = rest;
    head.half_sweeps = std::min(rest.half_sweeps, half_sweeps_within(allowed, level.geometry()));
    head.measure = head.restrict = false;
    head.leaves_seams = rings_used(level, head, transfer) > allowed;
    run_pass(level, system, head, transfer, work);
    if (head.leaves_seams) reference::run_phase(level, system, head, 0, Phase::seams, work);
    rest.prolong = false;
    rest.first = static_cast<Colour>(rest.colour_of(head.half_sweeps));
    rest.omegas = rest.omegas.from(head.half_sweeps);
    rest.half_sweeps -= head.half_sweeps;
  }
  return rest.needs_residual() ? run_residual(level, system, rest, transfer, work) : mpi::Located{};
}

// On a GPU each sweep is a kernel, over a box that shrinks towards the tile.
void jacobi_by_kernels(Level& level, System& system, int sweeps, double omega) {
  const auto sweep = [&](const Box& box) {
    jacobi_kernel(level.op(), fields_of(level, system, {}), omega, box);
  };
  const auto box_before = [&](int remaining) {
    return level.tile().grown(remaining).within(level.geometry().domain());
  };
  level.compute_with_halo(Work::smooth, system.u, {.rings = 1},
                          [&](const Box& part, const Box&) { sweep(part); });
  level.compute(Work::smooth, [&] {
    for (const Box& part : frame(box_before(sweeps - 1), level.tile())) sweep(part);
    system.take_spare();
    for (int remaining = sweeps - 2; remaining >= 0; --remaining) {
      sweep(box_before(remaining));
      system.take_spare();
    }
  });
}

void jacobi_by_wavefront(Level& level, System& system, int sweeps, double omega) {
  level.compute_with_halo(
      Work::smooth, system.u, {.rings = sweeps}, [&](const Box& part, const Box& readable) {
        jacobi_wavefront(level.op(), fields_of(level, system, readable), sweeps, omega, part);
      });
  system.take_spare();
}

}  // namespace

mpi::Located run_stages(Level& level, System& system, Stages stages, const Transfer& transfer) {
  if (on_host || !stages.measure) return run_passes(level, system, stages, transfer);
  stages.measure = false;
  run_passes(level, system, stages, transfer);
  return largest_residual(level, system);
}

void run_jacobi(Level& level, System& system, int sweeps, double omega) {
  const auto pass = on_host ? jacobi_by_wavefront : jacobi_by_kernels;
  for (int done = 0; done < sweeps; done += level.halo()) {
    pass(level, system, std::min(level.halo(), sweeps - done), omega);
  }
}

}  // namespace halolab
