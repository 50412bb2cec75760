#include "halolab/api/domain.hpp"
#include "halolab/exchange/array_exchanger.hpp"

namespace halolab {

struct HaloExchange::Parts {
  std::shared_ptr<const Domain::Parts> domain;
  std::pmr::unsynchronized_pool_resource pool;
  ArrayExchanger exchanger;
};

HaloExchange::HaloExchange(const Domain& domain, const Halo& halo, Mode mode, Corners corners)
    : parts_(new Parts{domain.parts_,
                       {},
                       ArrayExchanger(domain.parts_->comm, domain.parts_->decomposition, halo,
                                      {.mode = mode, .corners = corners})}) {}

HaloExchange::HaloExchange(HaloExchange&&) noexcept = default;
HaloExchange& HaloExchange::operator=(HaloExchange&&) noexcept = default;
HaloExchange::~HaloExchange() = default;

void HaloExchange::start(std::span<const AnyArray> arrays) { parts_->exchanger.start(arrays); }
bool HaloExchange::progress() { return parts_->exchanger.progress(); }
void HaloExchange::finish() { parts_->exchanger.finish(); }
void HaloExchange::exchange(std::span<const AnyArray> arrays) {
  parts_->exchanger.exchange(arrays);
}

std::pmr::polymorphic_allocator<std::byte> HaloExchange::pool() const { return &parts_->pool; }

}  // namespace halolab
