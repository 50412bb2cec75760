#include "halolab/exchange/buffer.hpp"

#include <mpi.h>

#include <string>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include "halolab/mpi/lifetime.hpp"

namespace halolab {
namespace {

bool mpi_claims_to_reach_device() {
#if defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_GPU_SUPPORT_CUDA)
  // MPICH has MPIX_Query_cuda_support too, but before version 4 an assertion fails in it.
  int supported = 0;
  return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported) == MPI_SUCCESS && supported != 0;
#elif defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_CUDA_AWARE_SUPPORT)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

}  // namespace

bool mpi_reaches_fields(std::optional<bool> gpu_aware) {
  if (on_host || gpu_aware) return on_host || *gpu_aware;
  // A process that works alone may have no MPI to ask.
  return mpi::has_started() && !mpi::has_ended() && mpi_claims_to_reach_device();
}

MessageBuffer::MessageBuffer(std::int64_t cells, bool beside_fields) {
  if (cells == 0) return;
  const std::string label = "halolab::exchange::buffer";
  const auto unset = Kokkos::view_alloc(Kokkos::WithoutInitializing, label);
  if (beside_fields) {
    beside_fields_ = decltype(beside_fields_)(unset, cells);
  } else {
    pinned_ = decltype(pinned_)(unset, cells);
  }
}

}  // namespace halolab
