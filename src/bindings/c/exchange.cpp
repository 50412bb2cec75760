#include "exchange.hpp"

#include <fmt/core.h>

#include "halolab/field/array.hpp"

namespace halolab::bindings {
namespace {

ExchangeOptions options_of(const Input& input, const Config& config) {
  ExchangeOptions options = config.exchange.options;
  if (!input.has("exchange.mode")) options.mode = Mode::overlap;
  return options;
}

// Unlike blamed_on, it spends no time on the name unless the array is refused.
AnyArray checked_as(std::size_t number, const halolab_array& array) {
  try {
    return checked(&array);
  } catch (const Error& error) {
    throw Error(error.fault(), fmt::format("array {} of the exchange: {}", number, error.what()));
  }
}

template <class Space>
Kokkos::View<char*, Space> bytes_of(const AnyArray& array) {
  return Kokkos::View<char*, Space>(static_cast<char*>(array.data), array.rows * array.row_bytes);
}

AnyArray device_copy_of(const AnyArray& array) {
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
      exchanger_(*comm_, input.tiles(config), config.decomposition.halo.value_or(1),
                 options_of(input, config)) {}

void Exchange::start(std::span<const halolab_array> given) {
  std::vector<AnyArray> arrays;
  std::vector<AnyArray> copies;
  for (const halolab_array& array : given) {
    arrays.push_back(checked_as(arrays.size() + 1, array));
    if (!on_host) copies.push_back(device_copy_of(arrays.back()));
  }
  exchanger_.start(on_host ? arrays : copies);
  on_host_ = std::move(arrays);
  on_device_ = std::move(copies);
}

void Exchange::finish() {
  exchanger_.finish();
  for (std::size_t n = 0; n < on_device_.size(); ++n) copy_back(on_device_[n], on_host_[n]);
  on_device_.clear();
}

}  // namespace halolab::bindings
