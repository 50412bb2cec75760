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

// Starts what the caller has not, and owns the objects behind all handles. It destroys those that
// are still alive just before MPI or Kokkos ends, whoever ends it.
class Runtime {
 public:
  static Runtime& instance();

  // Both start Kokkos. The first is collective; the second also starts MPI.
  std::shared_ptr<const mpi::Communicator> join(MPI_Comm comm);
  std::shared_ptr<const mpi::Communicator> alone();

  // A handle is a serial number, so one that was destroyed never comes to mean another object.
  template <class Handle, class Object>
  Handle* add(std::shared_ptr<Object> object) {
    objects_.emplace(++last_handle_, std::move(object));
    return reinterpret_cast<Handle*>(last_handle_);
  }
  template <class Object>
  std::shared_ptr<Object> find(const void* handle, const std::string& kind) const {
    const auto* object = std::any_cast<std::shared_ptr<Object>>(&find_any(handle, kind));
    if (object == nullptr)
      throw Error(Fault::input, "the " + kind + " is a handle of another kind");
    return *object;
  }
  template <class Object>
  void remove(const void* handle, const std::string& kind) {
    if (handle == nullptr || has_ended_) return;
    find<Object>(handle, kind);
    objects_.erase(reinterpret_cast<std::uintptr_t>(handle));
  }

 private:
  const std::any& find_any(const void* handle, const std::string& kind) const;
  void require_usable() const;
  void watch_for_the_end();
  void destroy_all();

  std::map<std::uintptr_t, std::any> objects_;
  std::uintptr_t last_handle_ = 0;
  std::optional<KokkosRuntime> kokkos_;  // if it is ours to end
  std::optional<std::thread::id> first_thread_;
  bool has_ended_ = false;
};

}  // namespace halolab::bindings
