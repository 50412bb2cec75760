#include "exchange.hpp"

#include <algorithm>

namespace halolab::bindings {
namespace {

ExchangeOptions options_of(const Input& input, const Config& config) {
  ExchangeOptions options = config.exchange.options;
  if (!input.has("exchange.mode")) options.mode = Mode::overlap;
  options.has_host_arrays = true;
  return options;
}

}  // namespace

Exchange::Exchange(const Input& input, const Config& config)
    : comm_(input.shared_comm()),
      exchanger_(*comm_, input.tiles(config), config.decomposition.halo_widths(1),
                 options_of(input, config)),
      has_own_mode_(!from_name<Mode>(name(config.exchange.options.mode))) {}

std::span<const AnyArray> Exchange::arrays_of(std::span<const halolab_array> given) {
  arrays_.resize(given.size());
  std::transform(given.begin(), given.end(), arrays_.begin(), unchecked);
  return arrays_;
}

void Exchange::exchange(std::span<const halolab_array> given) {
  exchanger_.exchange(arrays_of(given));
}

void Exchange::start(std::span<const halolab_array> given) { exchanger_.start(arrays_of(given)); }

// An input's own mode may have messages that only `finish` starts, for which a caller's loop would
// wait for ever.
bool Exchange::progress() { return exchanger_.progress() || has_own_mode_; }

void Exchange::finish() { exchanger_.finish(); }

}  // namespace halolab::bindings
