#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "halolab/exchange/array_exchanger.hpp"
#include "input.hpp"

namespace halolab::bindings {

// Exchanges arrays that lie in the host's memory. A GPU build takes them to the device and back.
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
  std::span<const AnyArray> staged_for_kernels(std::span<const halolab_array> given);

  std::shared_ptr<const mpi::Communicator> comm_;
  ArrayExchanger exchanger_;
  bool has_own_mode_;
  std::vector<AnyArray> arrays_;  // kept, so that a steady exchange allocates nothing
  std::vector<std::pair<AnyArray, AnyArray>> to_copy_back_;
};

}  // namespace halolab::bindings
