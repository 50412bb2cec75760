#pragma once

#include <mpi.h>

#include <utility>

#include "halolab/mpi/whereabouts.hpp"

namespace halolab::mpi {

// Throws an Error, in MPI's own words.
[[noreturn]] void throw_failure(int status);

inline void check(int status) {
  if (status != MPI_SUCCESS) throw_failure(status);
}

// Whether the request is complete, in which case it is released.
inline bool test(MPI_Request& request) {
  int done = 0;
  check(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
  return done != 0;
}

// Owns one MPI object: `Datatype type; check(MPI_Type_vector(..., type.out()));`
template <class Kind>
class Handle {
 public:
  using Raw = decltype(Kind::null());

  Handle() = default;
  Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, Kind::null())) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  // A call that failed leaves the handle as it found it, or sets it to null.
  ~Handle() {
    if (raw_ != Kind::null()) Kind::release(raw_);
  }

  Raw get() const { return raw_; }
  Raw* out() { return &raw_; }

 private:
  Raw raw_ = Kind::null();
};

// A handle's type cannot tell its kind: in MPICH all are `int`, each with a null of its own.
namespace kinds {

struct Comm {
  static MPI_Comm null() { return MPI_COMM_NULL; }
  static void release(MPI_Comm& comm) {
    const InCall in_call("MPI_Comm_free");
    MPI_Comm_free(&comm);
  }
};
struct Datatype {
  static MPI_Datatype null() { return MPI_DATATYPE_NULL; }
  static void release(MPI_Datatype& type) { MPI_Type_free(&type); }
};
struct Group {
  static MPI_Group null() { return MPI_GROUP_NULL; }
  static void release(MPI_Group& group) { MPI_Group_free(&group); }
};
struct Operation {
  static MPI_Op null() { return MPI_OP_NULL; }
  static void release(MPI_Op& operation) { MPI_Op_free(&operation); }
};
struct Request {
  static MPI_Request null() { return MPI_REQUEST_NULL; }
  static void release(MPI_Request& request) { MPI_Request_free(&request); }
};
struct Window {
  static MPI_Win null() { return MPI_WIN_NULL; }
  static void release(MPI_Win& window) {
    const InCall in_call("MPI_Win_free");
    MPI_Win_free(&window);
  }
};

}  // namespace kinds

using Comm = Handle<kinds::Comm>;
using Datatype = Handle<kinds::Datatype>;
using Group = Handle<kinds::Group>;
using Operation = Handle<kinds::Operation>;
using Request = Handle<kinds::Request>;
using Window = Handle<kinds::Window>;

}  // namespace halolab::mpi
