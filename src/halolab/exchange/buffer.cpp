#include "halolab/exchange/buffer.hpp"

#include <mpi.h>

#include <string>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace halolab {

bool mpi_reaches_fields() {
#if defined(KOKKOS_ENABLE_CUDA) && \
    (defined(MPIX_GPU_SUPPORT_CUDA) || defined(MPIX_CUDA_AWARE_SUPPORT))
  return MPIX_Query_cuda_support() == 1;
#else
  return on_host;
#endif
}

MessageBuffer::MessageBuffer(std::int64_t cells) {
  if (cells == 0) return;
  const std::string label = "halolab::exchange::buffer";
  const auto unset = Kokkos::view_alloc(Kokkos::WithoutInitializing, label);
  if (mpi_reaches_fields()) {
    beside_fields_ = decltype(beside_fields_)(unset, cells);
  } else {
    pinned_ = decltype(pinned_)(unset, cells);
  }
}

}  // namespace halolab
