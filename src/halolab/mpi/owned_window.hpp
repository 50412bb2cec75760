#pragma once

#include <exception>
#include <utility>

#include "halolab/mpi/abandon.hpp"
#include "halolab/mpi/handle.hpp"
#include "halolab/mpi/lifetime.hpp"

namespace halolab::mpi {

// A window cannot simply leak: MPICH over UCX crashes in MPI_Finalize while one is open. So this
// leaves it for that call to free, which a rank with an error of its own alone never reaches.
inline void free_in_finalize(Window window) noexcept {
  const auto release = [](MPI_Comm, int, void* kept, void*) {
    delete static_cast<Window*>(kept);
    return MPI_SUCCESS;
  };
  at_finalize(release, new (std::nothrow) Window(std::move(window)));
}

// A window, with what must outlive it: its communicator, and perhaps its memory. MPICH 4.0 hangs on
// two windows that have outlived their communicators.
template <class Support>
class OwnedWindow {
 public:
  explicit OwnedWindow(Support support) : support_(std::move(support)) {}
  OwnedWindow(const OwnedWindow&) = delete;
  OwnedWindow& operator=(const OwnedWindow&) = delete;
  // Freeing a window waits for all its ranks, and an error may be this rank's alone.
  ~OwnedWindow() {
    if (std::uncaught_exceptions() == errors_at_birth_) return;
    free_in_finalize(std::move(window_));
    abandon(support_);
  }

  const Support& support() const { return support_; }
  MPI_Win get() const { return window_.get(); }
  MPI_Win* out() { return window_.out(); }

 private:
  Support support_;
  Window window_;
  int errors_at_birth_ = std::uncaught_exceptions();
};

}  // namespace halolab::mpi
