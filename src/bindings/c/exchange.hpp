#pragma once

#include <memory>
#include <span>
#include <vector>

#include "halolab/exchange/array_exchanger.hpp"
#include "input.hpp"

namespace halolab::bindings {

// Exchanges arrays that lie in the host's memory. A GPU build takes them to the device and back.
class Exchange {
 public:
  // Collective. What the input leaves open is as in HaloExchange.
  explicit Exchange(const Input& input) : Exchange(input, input.config()) {}

  void start(std::span<const halolab_array> given);
  bool progress() { return exchanger_.progress(); }
  void finish();

  const mpi::Communicator& comm() const { return *comm_; }

 private:
  Exchange(const Input& input, const Config& config);

  std::shared_ptr<const mpi::Communicator> comm_;
  ArrayExchanger exchanger_;
  std::vector<AnyArray> on_host_;
  std::vector<AnyArray> on_device_;
};

}  // namespace halolab::bindings
