#include "halolab/input/layout.hpp"

#include <cstdint>

namespace halolab {

Decomposition decompose(const Config& config, int ranks, const Nodes& nodes) {
  return decompose(config.grid, config.boundaries, config.decomposition, ranks, nodes);
}

int chosen_halo(const Config& config, const Decomposition& decomposition) {
  return choose_halo(decomposition, config.method(), config.exchange.options.mode,
                     config.decomposition.halo);
}

bool scatters(const Config& config) {
  constexpr std::int64_t most_scattered = std::int64_t{1} << 22;
  const Distribute choice = config.decomposition.distribute;
  return choice == Distribute::automatic ? config.grid.cells() <= most_scattered
                                         : choice == Distribute::scatter;
}

}  // namespace halolab
