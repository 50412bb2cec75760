#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <optional>

#include "halolab/field/field.hpp"

namespace halolab {

// Whether MPI can be handed a field's own memory: on a GPU, only if the caller says so, or
// leaves it open and the library does.
bool mpi_reaches_fields(std::optional<bool> gpu_aware = {});

// Bytes that both kernels and MPI can reach, all zero at first. They lie beside the fields, or else
// in pinned host memory, which a kernel reads and writes directly.
class MessageBuffer {
 public:
  MessageBuffer() = default;
  MessageBuffer(std::size_t bytes, bool beside_fields);

  double* doubles() const {
    return beside_fields_.size() > 0 ? beside_fields_.data() : pinned_.data();
  }
  std::byte* data() const { return reinterpret_cast<std::byte*>(doubles()); }

 private:
#if defined(KOKKOS_ENABLE_CUDA)
  using Pinned = Kokkos::CudaHostPinnedSpace;
#elif defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
  using Pinned = Kokkos::SharedHostPinnedSpace;
#else
  using Pinned = Kokkos::HostSpace;
#endif

  Kokkos::View<double*, Memory> beside_fields_;
  Kokkos::View<double*, Pinned> pinned_;
};

}  // namespace halolab
