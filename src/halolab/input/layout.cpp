#include "halolab/input/layout.hpp"

#include <cstdint>

#include "halolab/error.hpp"

namespace halolab {

Decomposition decompose(const Config& config, int ranks, const Nodes& nodes) {
  return decompose(config.grid, config.boundaries, config.decomposition, ranks, nodes);
}

void require_one_halo(const Config& config) {
  const auto& unequal = config.decomposition.unequal_halo;
  if (!unequal) return;
  throw SharedError(Fault::input, unequal->origin +
                                      ": a solve takes one width, such as 2; only an exchange of "
                                      "the library has one for each direction");
}

int chosen_halo(const Config& config, const Decomposition& decomposition) {
  require_one_halo(config);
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
