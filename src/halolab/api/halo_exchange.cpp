#include "halolab/api/domain.hpp"
#include "halolab/exchange/array_exchanger.hpp"

namespace halolab {

struct HaloExchange::Parts {
  std::shared_ptr<const Domain::Parts> domain;
  ArrayExchanger exchanger;
};

HaloExchange::HaloExchange(const Domain& domain, int halo, Mode mode)
    : parts_(
          new Parts{domain.parts_, ArrayExchanger(domain.parts_->comm, domain.parts_->decomposition,
                                                  halo, {.mode = mode})}) {}

HaloExchange::HaloExchange(HaloExchange&&) noexcept = default;
HaloExchange& HaloExchange::operator=(HaloExchange&&) noexcept = default;
HaloExchange::~HaloExchange() = default;

void HaloExchange::start(std::span<const AnyArray> arrays) { parts_->exchanger.start(arrays); }
bool HaloExchange::progress() { return parts_->exchanger.progress(); }
void HaloExchange::finish() { parts_->exchanger.finish(); }

void HaloExchange::exchange(std::span<const AnyArray> arrays) {
  start(arrays);
  finish();
}

}  // namespace halolab
