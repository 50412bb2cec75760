#include "exchange.hpp"

#include <algorithm>
#include <climits>

#include "halolab/field/array.hpp"

namespace halolab::bindings {
namespace {

ExchangeOptions options_of(const Input& input, const Config& config) {
  ExchangeOptions options = config.exchange.options;
  if (!input.has("exchange.mode")) options.mode = Mode::overlap;
  return options;
}

template <class Space>
Kokkos::View<char*, Space> bytes_of(const AnyArray& array) {
  return Kokkos::View<char*, Space>(static_cast<char*>(array.data), array.rows * array.row_bytes);
}

// One that cannot be read goes on as it is, for the exchanger to refuse. A negative count from C
// comes here as a huge one.
AnyArray device_copy_of(const AnyArray& array) {
  if (array.fault_in_layout() || std::max(array.rows, array.columns) > INT_MAX) return array;
  AnyArray copy = copy_of(array);
  const auto cells = make_unset_array<char, Memory>("exchanged", copy.rows * copy.row_bytes);
  Kokkos::deep_copy(cells, bytes_of<Kokkos::HostSpace>(copy));
  copy.data = cells.data();
  copy.owner = std::make_shared<DeviceArray<char>>(cells);
  return copy;
}

void copy_back(const AnyArray& from_device, const AnyArray& to) {
  const AnyArray staged = copy_of(to);
  Kokkos::deep_copy(bytes_of<Kokkos::HostSpace>(staged), bytes_of<Memory>(from_device));
  copy_rows(staged, to);
}

}  // namespace

Exchange::Exchange(const Input& input, const Config& config)
    : comm_(input.shared_comm()),
      exchanger_(*comm_, input.tiles(config), config.decomposition.halo_widths(1),
                 options_of(input, config)),
      has_own_mode_(!from_name<Mode>(name(config.exchange.options.mode))) {}

std::span<const AnyArray> Exchange::staged_for_kernels(std::span<const halolab_array> given) {
  arrays_.resize(given.size());
  for (std::size_t n = 0; n < given.size(); ++n)
    arrays_[n] = on_host ? unchecked(given[n]) : device_copy_of(unchecked(given[n]));
  return arrays_;
}

void Exchange::exchange(std::span<const halolab_array> given) {
  if constexpr (on_host) return exchanger_.exchange(staged_for_kernels(given));
  start(given);
  finish();
}

void Exchange::start(std::span<const halolab_array> given) {
  exchanger_.start(staged_for_kernels(given));
  if (on_host) return;
  to_copy_back_.clear();
  for (std::size_t n = 0; n < given.size(); ++n)
    to_copy_back_.emplace_back(arrays_[n], unchecked(given[n]));
}

// An input's own mode may have messages that only `finish` starts, for which a caller's loop would
// wait for ever.
bool Exchange::progress() { return exchanger_.progress() || has_own_mode_; }

void Exchange::finish() {
  exchanger_.finish();
  for (const auto& [on_device, callers] : to_copy_back_) copy_back(on_device, callers);
  to_copy_back_.clear();
  if (!on_host) arrays_.clear();
}

}  // namespace halolab::bindings
