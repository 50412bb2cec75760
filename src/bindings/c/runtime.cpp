#include "runtime.hpp"

#include <Kokkos_Core.hpp>
#include <cstdlib>

#include "halolab/mpi/lifetime.hpp"

namespace halolab::bindings {
namespace {

// Kokkos 3 gives its threads to the one that started it, and aborts if another launches a kernel.
#ifdef KOKKOS_ENABLE_OPENMP
constexpr bool is_tied_to_a_thread = KOKKOS_VERSION < 40000;
#else
constexpr bool is_tied_to_a_thread = false;
#endif

}  // namespace

// It is never destroyed, since MPI may end after the program's static objects have.
Runtime& Runtime::instance() {
  static auto* const runtime = new Runtime;
  return *runtime;
}

void Runtime::require_usable() const {
  if (has_ended_)
    throw Error(Fault::input, "MPI or Kokkos has been finalised, and halolab with it");
  if (is_tied_to_a_thread && first_thread_ && *first_thread_ != std::this_thread::get_id())
    throw Error(Fault::input, "with Kokkos 3 and OpenMP, only the first thread to use halolab can");
}

std::shared_ptr<const mpi::Communicator> Runtime::join(MPI_Comm comm) {
  require_usable();
  mpi::require_usable(comm);
  auto ranks = std::make_shared<const mpi::Communicator>(comm);
  if (!first_thread_) {
    if (!Kokkos::is_initialized()) kokkos_.emplace(*ranks, std::vector<std::string>{});
    first_thread_ = std::this_thread::get_id();
    watch_for_the_end();
  }
  return ranks;
}

std::shared_ptr<const mpi::Communicator> Runtime::alone() {
  if (mpi::has_started()) return join(MPI_COMM_SELF);
  int provided = 0;
  // As much as mpi4py asks for, which may yet be imported.
  mpi::check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided));
  auto self = join(MPI_COMM_SELF);
  // Only now, so that it runs before the exit handlers of Kokkos and of a GPU's driver.
  std::atexit([] {
    if (!mpi::has_ended()) MPI_Finalize();
  });
  return self;
}

void Runtime::watch_for_the_end() {
  Kokkos::push_finalize_hook([this] { destroy_all(); });
  mpi::check(mpi::at_finalize([](MPI_Comm, int, void*, void*) {
    instance().destroy_all();
    instance().kokkos_.reset();
    return MPI_SUCCESS;
  }));
}

// The oldest first, which is the same order on all ranks.
void Runtime::destroy_all() {
  has_ended_ = true;
  while (!objects_.empty()) objects_.erase(objects_.begin());
}

const std::any& Runtime::find_any(const void* handle, const std::string& kind) const {
  require_usable();
  if (handle == nullptr) throw Error(Fault::input, "the " + kind + " is a null pointer");
  const auto found = objects_.find(reinterpret_cast<std::uintptr_t>(handle));
  if (found == objects_.end())
    throw Error(Fault::input, "the " + kind + " has been destroyed, or was never made");
  return found->second;
}

}  // namespace halolab::bindings
