#pragma once

#include <vector>

#include "halolab/field/array.hpp"

namespace halolab::aggregation {

// Which unknowns' values travel in some messages, and where they lie in them.
class Slots {
 public:
  struct Slot {
    int unknown;
    int place;
  };

  Slots() = default;
  explicit Slots(const std::vector<Slot>& slots) : slots_(to_device(make_array("slots", slots))) {}

  void pack(const double* vector, double* messages) const;
  void unpack(const double* messages, double* vector) const;

 private:
  Box row() const { return {{0, static_cast<int>(slots_.size())}, {0, 1}}; }

  DeviceArray<Slot> slots_;
};

}  // namespace halolab::aggregation
