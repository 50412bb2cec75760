#include "halolab/exchange/own_mode.hpp"

#include <utility>

namespace halolab {
namespace {

const Link* link_served(const Links& links, std::optional<Side> side,
                        std::optional<Parity> parity) {
  if (!side) return nullptr;
  const Parity own = links.position(*side) % 2 == 0 ? Parity::even : Parity::odd;
  return parity.value_or(own) == own ? links.on(*side) : nullptr;
}

Schedule schedule_of(const std::vector<OwnCall>& calls, const Links& links) {
  Schedule steps;
  for (const auto& [call, to, from, parity] : calls) {
    if (call == Call::wait_all) {
      steps.wait_all();
    } else if (call == Call::compute) {
      steps.compute();
    } else {
      steps.transfer(call, link_served(links, to, parity), link_served(links, from, parity));
    }
  }
  return steps;
}

}  // namespace

ModeSpec own_mode(std::string name, std::vector<OwnCall> calls) {
  return {std::move(name),
          [all = std::move(calls)](const Links& links) { return schedule_of(all, links); }};
}

}  // namespace halolab
