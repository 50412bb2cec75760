#pragma once

#include <hdf5.h>

#include <utility>

namespace halolab::hdf5 {

// Throws an Error with the cause of the call that has just failed.
[[noreturn]] void throw_last_error();

// HDF5 reports failure by a negative result, whatever its type.
template <class Result>
Result check(Result result) {
  if (result < 0) throw_last_error();
  return result;
}

// Owns one HDF5 object: `const Space space(H5Screate(H5S_SCALAR));` throws if the call failed.
template <herr_t (*release)(hid_t)>
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) release(id_);
  }

  hid_t get() const { return id_; }
  // For what was written to: closing flushes, which can fail, and a destructor cannot say so.
  void close() { check(release(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

using Attribute = Handle<H5Aclose>;
using Dataset = Handle<H5Dclose>;
using File = Handle<H5Fclose>;
using Group = Handle<H5Gclose>;
using Properties = Handle<H5Pclose>;
using Space = Handle<H5Sclose>;
using Type = Handle<H5Tclose>;

}  // namespace halolab::hdf5
