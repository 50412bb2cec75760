#include "halolab/solver/methods/geometric/coarse_level.hpp"

#include <algorithm>

namespace halolab {
namespace {

// Narrower tiles spend longer exchanging than computing, so they merge.
constexpr int narrowest_coarse_tile = on_host ? 32 : 256;

// The coarse cells that each rank restricts to, before tiles merge.
Decomposition spread_like(const Decomposition& fine, const Geometry& coarse) {
  return {coarse.x.cells == fine.x.cells() ? fine.x : fine.x.halved(),
          coarse.y.cells == fine.y.cells() ? fine.y : fine.y.halved(), fine.rank_map};
}

// How far a child lies from its parent's centre towards the next known value: the next centre, or
// the point where the wall's condition makes a straight line vanish.
double far_weight(const LevelAxis& fine, const LevelAxis& coarse, int parent, int child, double k) {
  if (!coarse.domain().contains(parent)) return 0.0;
  const double own_width = fine.width_of(2 * wrapped(parent, coarse.cells) + child);
  if (2 * wrapped(parent, coarse.cells) + 1 == fine.cells) return 0.0;  // an only child
  return (coarse.width_of(parent) - own_width) / 2 /
         coarse.extrapolated_distance(parent + child, k);
}

}  // namespace

Distribution coarse_distribution(const Geometry& fine, const Distribution& spread) {
  const Geometry geometry = coarsened(fine);
  Distribution coarse = spread;
  const auto coarsen = [&](Partition& tiles, const LevelAxis& axis) {
    if (axis.cells == tiles.cells()) return;
    tiles = tiles.halved().merged(std::max(narrowest_coarse_tile, coarse.halo));
    if (tiles.periodic()) coarse.halo = std::min(coarse.halo, axis.cells);
  };
  coarsen(coarse.decomposition.x, geometry.x);
  coarsen(coarse.decomposition.y, geometry.y);
  return coarse;
}

CoarseLevel::CoarseLevel(Level& fine, const Medium& medium)
    : level_(fine.comm(), coarsened(fine.geometry()),
             coarse_distribution(fine.geometry(), fine.distribution()), Ghosts::with_corners,
             fine.depth() + 1),
      agglomeration_(fine.comm(), spread_like(fine.tiles(), level_.geometry()), level_.tiles(),
                     level_.halo()) {
  if (fine.tile().empty()) return;
  const int halo = level_.halo();
  const Box own = spread_like(fine.tiles(), level_.geometry()).tile(fine.comm().rank());
  const Box tile = level_.tile().empty() ? own : level_.tile();
  system_ = {make_unset_field("coarse u", tile, halo), level_.new_spare(tile),
             make_unset_field("coarse b", tile, halo)};

  const auto along = [&](const LevelAxis& from, const LevelAxis& to, const Range& range,
                         Table* weights) {
    const bool halves = to.cells != from.cells;
    for (const int child : {0, 1}) {
      weights[child] = Table(range.grown(halo), [&](int parent) {
        return halves ? far_weight(from, to, parent, child, medium.k) : 0.0;
      });
    }
    return AxisTransfer{halves, from.cells, weights[0].line(), weights[1].line()};
  };
  transfer_.x = along(fine.geometry().x, level_.geometry().x, own.x, weights_.data());
  transfer_.y = along(fine.geometry().y, level_.geometry().y, own.y, weights_.data() + 2);
  const bool halves_both = transfer_.x.halves && transfer_.y.halves;
  transfer_.prolongation_rings = halves_both ? 2 * halo - 2 : std::min(halo, 2 * halo - 2);
  const Decomposition& tiles = fine.tiles();
  const bool parted = (transfer_.x.halves && tiles.x != tiles.x.with_cuts_at(2)) ||
                      (transfer_.y.halves && tiles.y != tiles.y.with_cuts_at(2));
  transfer_.restriction_rings = parted ? 1 : 0;

  if (!level_.tile().empty()) level_.set_operator({level_.geometry(), tile, halo, medium});
}

Transfer CoarseLevel::transfer() const {
  Transfer current = transfer_;
  current.correction = system_.u.cells();
  current.coarse_b = system_.b.cells();
  return current;
}

void CoarseLevel::receive_residual() {
  if (agglomeration_.moves_cells())
    level_.timed(Work::gather, [&] { agglomeration_.gather(system_.b); });
  if (!level_.tile().empty()) level_.exchange(system_.b);
  system_.u_is_zero = true;
}

void CoarseLevel::return_correction() {
  if (!level_.tile().empty()) level_.exchange(system_.u);
  if (agglomeration_.moves_cells()) {
    level_.timed(Work::gather, [&] { agglomeration_.scatter(system_.u); });
  }
}

}  // namespace halolab
