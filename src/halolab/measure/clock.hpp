#pragma once

#include <chrono>

namespace halolab {

// Seconds of wall-clock time since an arbitrary moment, which differs between hosts.
inline double wall_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Stopwatch {
 public:
  double seconds() const { return wall_seconds() - start_; }

 private:
  double start_ = wall_seconds();
};

}  // namespace halolab
