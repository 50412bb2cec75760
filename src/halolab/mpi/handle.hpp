#pragma once

#include <mpi.h>

#include <utility>

namespace halolab::mpi {

// Throws an Error, in MPI's own words, unless the call succeeded.
void check(int status);

// Owns one MPI object: `Datatype type; check(MPI_Type_vector(..., type.out()));`
template <class Raw, int (*release)(Raw*)>
class Handle {
 public:
  Handle() = default;
  Handle(Handle&& other) noexcept : raw_(other.raw_), owns_(std::exchange(other.owns_, false)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(raw_, other.raw_);
    std::swap(owns_, other.owns_);
    return *this;
  }
  ~Handle() {
    // A call that failed leaves the handle as it found it.
    if (owns_ && raw_ != Raw{}) release(&raw_);
  }

  Raw get() const { return raw_; }
  Raw* out() {
    owns_ = true;
    return &raw_;
  }

 private:
  Raw raw_{};
  bool owns_ = false;
};

using Comm = Handle<MPI_Comm, MPI_Comm_free>;
using Datatype = Handle<MPI_Datatype, MPI_Type_free>;
using Group = Handle<MPI_Group, MPI_Group_free>;
using Operation = Handle<MPI_Op, MPI_Op_free>;
using Window = Handle<MPI_Win, MPI_Win_free>;

}  // namespace halolab::mpi
