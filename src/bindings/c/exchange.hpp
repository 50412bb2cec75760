#pragma once

#include <memory>
#include <span>
#include <vector>

#include "halolab/exchange/array_exchanger.hpp"
#include "input.hpp"

namespace halolab::bindings {

// Exchanges arrays that lie in the host's memory. Not even a GPU build takes them to a device.
class Exchange {
 public:
  // Collective. What the input leaves open is as in HaloExchange.
  explicit Exchange(const Input& input) : Exchange(input, input.config()) {}

  void exchange(std::span<const halolab_array> given);
  void start(std::span<const halolab_array> given);
  bool progress();
  void finish();

  const mpi::Communicator& comm() const { return *comm_; }

 private:
  Exchange(const Input& input, const Config& config);
  std::span<const AnyArray> arrays_of(std::span<const halolab_array> given);

  std::shared_ptr<const mpi::Communicator> comm_;
  ArrayExchanger exchanger_;
  bool has_own_mode_;
  std::vector<AnyArray> arrays_;  // kept, so that a steady exchange allocates nothing
};

}  // namespace halolab::bindings
