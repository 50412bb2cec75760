#include "runtime.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdlib>

#include "halolab/field/field.hpp"
#include "halolab/mpi/abandon.hpp"
#include "halolab/mpi/lifetime.hpp"
#include "library_call.hpp"

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace halolab::bindings {
namespace {

#ifdef KOKKOS_ENABLE_OPENMP
// Kokkos 3 gives its threads to the one that started it, and aborts if another launches a kernel.
constexpr bool is_tied_to_a_thread = KOKKOS_VERSION < 40000;

// A forked child would wait for threads that only its parent has. Both start new ones on demand.
void dismiss_threads() { omp_pause_resource(omp_pause_soft, omp_get_initial_device()); }
#else
constexpr bool is_tied_to_a_thread = false;

void dismiss_threads() {}
#endif

}  // namespace

Runtime::Runtime() {
  watch_for_forks(dismiss_threads, [] { instance().become_child(); });
}

// It is never destroyed, since MPI may end after the program's static objects have.
Runtime& Runtime::instance() {
  static auto* const runtime = new Runtime;
  return *runtime;
}

void Runtime::require_kokkos() const {
  if (kokkos_is_gone_ != nullptr) throw Error(Fault::input, kokkos_is_gone_);
  if (is_tied_to_a_thread && first_thread_ && *first_thread_ != std::this_thread::get_id())
    throw Error(Fault::input, "with Kokkos 3 and OpenMP, only the first thread to use halolab can");
}

std::shared_ptr<const mpi::Communicator> Runtime::join(MPI_Comm comm) {
  require_kokkos();
  if (mpi_is_gone_ != nullptr) throw Error(Fault::input, mpi_is_gone_);
  mpi::require_usable(comm);
  auto ranks = std::make_shared<const mpi::Communicator>(comm);
  start_kokkos(*ranks);
  if (!std::exchange(watches_mpi_, true)) {
    mpi::check(mpi::at_finalize([](MPI_Comm, int, void*, void*) {
      while_at_rest([] { instance().end_with_mpi(); });
      return MPI_SUCCESS;
    }));
  }
  return ranks;
}

std::shared_ptr<const mpi::Communicator> Runtime::alone() {
  require_kokkos();
  auto self = std::make_shared<const mpi::Communicator>(MPI_COMM_SELF);
  start_kokkos(*self);
  return self;
}

void Runtime::start_kokkos(const mpi::Communicator& comm) {
  if (first_thread_) return;
  if (!Kokkos::is_initialized()) {
    kokkos_ = std::make_unique<KokkosRuntime>(comm, std::vector<std::string>{});
    // Registered only now, it runs before the exit handlers of Kokkos and of a GPU's driver.
    std::atexit([] { instance().end_with_process(); });
  }
  first_thread_ = std::this_thread::get_id();
  Kokkos::push_finalize_hook([this] { end_with_kokkos(); });
}

// Here and with Kokkos, the oldest object goes first, which is the same order on all ranks.
void Runtime::end_with_mpi() {
  mpi_is_gone_ = "MPI has been finalised, and with it all of halolab's that has a communicator";
  for (auto& [handle, entry] : entries_) {
    if (entry.uses_mpi) entry.object.reset();
  }
}

void Runtime::end_with_kokkos() {
  kokkos_is_gone_ = "Kokkos has been finalised, and halolab with it";
  while (!entries_.empty()) entries_.erase(entries_.begin());
}

// A rank that exits without finalising MPI may do so alone, and must not wait for the others.
void Runtime::end_with_process() {
  const auto needs_other_ranks = [](const auto& item) {
    return item.second.uses_mpi && item.second.object.has_value();
  };
  if (LibraryCall::is_under_way()) return;
  if (std::none_of(entries_.begin(), entries_.end(), needs_other_ranks)) kokkos_.reset();
}

// The child shares its parent's connections to other ranks and to a GPU, so it frees none of them.
void Runtime::become_child() {
  if (mpi::has_started())
    mpi_is_gone_ = "a forked child cannot use its parent's MPI; solve without a communicator";
  if (!on_host && first_thread_)
    kokkos_is_gone_ = "a forked child cannot use its parent's GPU; spawn a new process instead";
  for (auto& [handle, entry] : entries_) {
    if (!entry.uses_mpi) continue;
    mpi::abandon(entry.object);
    entry.object.reset();
  }
  mpi::abandon(kokkos_);
}

bool Runtime::has_ended(const void* handle) const {
  const auto found = entries_.find(reinterpret_cast<std::uintptr_t>(handle));
  return kokkos_is_gone_ != nullptr ||
         (found != entries_.end() && !found->second.object.has_value());
}

const std::any& Runtime::find_any(const void* handle, const char* kind) const {
  require_kokkos();
  if (handle == nullptr)
    throw Error(Fault::input, std::string("the ") + kind + " is a null pointer");
  const auto found = entries_.find(reinterpret_cast<std::uintptr_t>(handle));
  if (found == entries_.end())
    throw Error(Fault::input,
                std::string("the ") + kind + " has been destroyed, or was never made");
  if (!found->second.object.has_value()) throw Error(Fault::input, mpi_is_gone_);
  return found->second.object;
}

}  // namespace halolab::bindings
