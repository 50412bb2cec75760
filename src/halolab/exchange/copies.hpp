#pragma once

#include <cstddef>
#include <vector>

#include "halolab/field/array.hpp"

namespace halolab {

// Rows of bytes in memory: a part of an array, or of a message.
struct Rows {
  std::byte* first = nullptr;
  std::ptrdiff_t pitch = 0;  // from the start of one row to the start of the next

  bool operator==(const Rows&) const = default;
};

struct Copy {
  Rows from;
  Rows to;
  std::ptrdiff_t row_bytes = 0;
  int rows = 0;

  bool operator==(const Copy&) const = default;
};

// Copies that do not depend on each other. They are done together, because waking threads or
// launching a kernel costs more than most edges do. A list that is used again allocates nothing.
class Copies {
 public:
  explicit Copies(bool by_host) : by_host_(by_host) {}

  void clear() { list_.clear(); }
  void add(const Copy& copy) { list_.push_back(copy); }
  // On a GPU it is one kernel, and returns at once, unless the host does the copies.
  void run();

 private:
  void run_on_device();

  bool by_host_;
  std::vector<Copy> list_;
  // A list that is too long for a kernel's arguments stays on the device until it changes.
  std::vector<Copy> uploaded_;
  DeviceArray<Copy> on_device_;
};

}  // namespace halolab
