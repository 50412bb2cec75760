#include "halolab/exchange/kept_communicators.hpp"

#include <utility>

namespace halolab {
namespace {

// A coarse level may move to and fro between two sets of ranks as the coefficients change.
constexpr int most_idle_set_ups = 8;

thread_local KeptCommunicators* kept_in_scope = nullptr;

// All that decides the peers in any rank's `Links`. The widths of tiles and messages do not.
std::vector<int> topology_of(const Pattern& pattern) {
  const Decomposition& tiles = pattern.decomposition;
  std::vector<int> topology{tiles.x.tiles(), tiles.x.periodic() ? 1 : 0, tiles.y.periodic() ? 1 : 0,
                            static_cast<int>(pattern.corners)};
  for (const Side side : all_sides) topology.push_back(pattern.uses(side) ? 1 : 0);
  for (int row = 0; row < tiles.y.tiles(); ++row) {
    for (int column = 0; column < tiles.x.tiles(); ++column)
      topology.push_back(tiles.rank_of({column, row}));
  }
  return topology;
}

}  // namespace

KeptCommunicators::Scope::Scope(KeptCommunicators& kept)
    : outer_(std::exchange(kept_in_scope, &kept)) {
  for (Entry& entry : kept.entries_) ++entry.idle_set_ups;
}

KeptCommunicators::Scope::~Scope() {
  const bool has_failed = std::uncaught_exceptions() > errors_at_birth_;
  std::erase_if(std::exchange(kept_in_scope, outer_)->entries_, [&](const Entry& entry) {
    return has_failed || entry.idle_set_ups >= most_idle_set_ups;
  });
}

const std::any* KeptCommunicators::find(const std::type_info& type, const Pattern& pattern) {
  if (kept_in_scope == nullptr) return nullptr;
  const std::vector<int> topology = topology_of(pattern);
  for (Entry& entry : kept_in_scope->entries_) {
    if (entry.owner.type() != type || entry.topology != topology) continue;
    entry.idle_set_ups = 0;
    return &entry.owner;
  }
  return nullptr;
}

void KeptCommunicators::keep(std::any owner, const Pattern& pattern) {
  if (kept_in_scope != nullptr)
    kept_in_scope->entries_.push_back({std::move(owner), topology_of(pattern)});
}

}  // namespace halolab
