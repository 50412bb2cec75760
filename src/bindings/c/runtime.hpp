#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "halolab/error.hpp"
#include "halolab/field/kokkos_runtime.hpp"

namespace halolab::bindings {

// Starts Kokkos if the caller has not, and owns the objects behind all handles. It destroys those
// that are still alive just before what they need ends, whoever ends it.
class Runtime {
 public:
  static Runtime& instance();

  // Both start Kokkos. The first is collective; the second needs no MPI.
  std::shared_ptr<const mpi::Communicator> join(MPI_Comm comm);
  std::shared_ptr<const mpi::Communicator> alone();

  // A handle is a serial number, so one that was destroyed never comes to mean another object.
  template <class Handle, class Object>
  Handle* add(std::shared_ptr<Object> object) {
    const bool uses_mpi = object->comm().uses_mpi();
    entries_.emplace(++last_handle_, Entry{std::move(object), uses_mpi});
    return reinterpret_cast<Handle*>(last_handle_);
  }
  template <class Object>
  const std::shared_ptr<Object>& find(const void* handle, const char* kind) const {
    const auto* object = std::any_cast<std::shared_ptr<Object>>(&find_any(handle, kind));
    if (object == nullptr)
      throw Error(Fault::input, std::string("the ") + kind + " is a handle of another kind");
    return *object;
  }
  template <class Object>
  void remove(const void* handle, const char* kind) {
    if (handle == nullptr || has_ended(handle)) return;
    find<Object>(handle, kind);
    entries_.erase(reinterpret_cast<std::uintptr_t>(handle));
  }

 private:
  struct Entry {
    std::any object;  // empty once its MPI is gone
    bool uses_mpi;
  };

  Runtime();

  const std::any& find_any(const void* handle, const char* kind) const;
  bool has_ended(const void* handle) const;
  void require_kokkos() const;
  void start_kokkos(const mpi::Communicator& comm);

  void end_with_mpi();
  void end_with_kokkos();
  void end_with_process();
  void become_child();

  std::map<std::uintptr_t, Entry> entries_;
  std::uintptr_t last_handle_ = 0;
  std::unique_ptr<KokkosRuntime> kokkos_;  // if it is ours to end
  std::optional<std::thread::id> first_thread_;
  bool watches_mpi_ = false;
  // Why each can no longer be used, if it cannot.
  const char* mpi_is_gone_ = nullptr;
  const char* kokkos_is_gone_ = nullptr;
};

}  // namespace halolab::bindings
