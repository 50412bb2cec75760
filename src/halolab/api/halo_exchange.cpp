#include <optional>

#include "halolab/api/domain.hpp"
#include "halolab/exchange/exchanger.hpp"
#include "halolab/field/for_each_cell.hpp"

namespace halolab {

struct HaloExchange::Parts {
  std::shared_ptr<const Domain::Parts> domain;
  Exchanger exchanger;
  std::optional<Exchanger::Pending> pending{};
};

HaloExchange::HaloExchange(const Domain& domain, int halo, Mode mode)
    : parts_(new Parts{domain.parts_,
                       Exchanger(domain.parts_->comm, domain.parts_->decomposition, halo,
                                 Corners::with, {.mode = mode}, Padding::none)}) {}

HaloExchange::HaloExchange(HaloExchange&&) noexcept = default;
HaloExchange& HaloExchange::operator=(HaloExchange&&) noexcept = default;
HaloExchange::~HaloExchange() = default;

void HaloExchange::start(const Array& array) {
  Exchanger::Pending pending =
      parts_->exchanger.start(parts_->domain->field_of(array, "the array"));
  static_cast<void>(parts_->pending.emplace(std::move(pending)));
}

void HaloExchange::finish() {
  require(parts_->pending.has_value(), "no halo exchange was started");
  parts_->pending->finish();
  parts_->pending.reset();
  finish_kernels();  // the caller may read the ghosts on another stream, or through MPI
}

void HaloExchange::exchange(const Array& array) {
  start(array);
  finish();
}

}  // namespace halolab
