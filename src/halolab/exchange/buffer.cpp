#include "halolab/exchange/buffer.hpp"

#include <mpi.h>

#include <string>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include "halolab/field/allocation.hpp"
#include "halolab/field/spare_arrays.hpp"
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

template <class View>
View zeroed_buffer(std::size_t doubles) {
  const std::string label = "halolab::exchange::buffer";
  const auto allocate = [&](std::size_t count) { return allocate_view<View>(label, count); };
  const auto buffer = spare_or_new<View>(label, allocate, doubles);
  Kokkos::deep_copy(buffer, 0.0);
  return buffer;
}

}  // namespace

bool mpi_reaches_fields(std::optional<bool> gpu_aware) {
  if (on_host || gpu_aware) return on_host || *gpu_aware;
  // A process that works alone may have no MPI to ask.
  return mpi::has_started() && !mpi::has_ended() && mpi_claims_to_reach_device();
}

MessageBuffer::MessageBuffer(std::size_t bytes, bool beside_fields) {
  if (bytes == 0) return;
  const std::size_t doubles = (bytes + sizeof(double) - 1) / sizeof(double);
  if (beside_fields) {
    beside_fields_ = zeroed_buffer<decltype(beside_fields_)>(doubles);
  } else {
    pinned_ = zeroed_buffer<decltype(pinned_)>(doubles);
  }
}

}  // namespace halolab
