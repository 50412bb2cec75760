#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <string_view>

namespace halolab {

// Names a scope for Kokkos Tools, and for profilers that attach through it. Without one it costs a
// branch.
class [[nodiscard]] ProfileRegion {
 public:
  explicit ProfileRegion(std::string_view name)
      : pushed_(Kokkos::Profiling::profileLibraryLoaded()) {
    if (pushed_) Kokkos::Profiling::pushRegion("halolab::" + std::string(name));
  }
  ProfileRegion(const ProfileRegion&) = delete;
  ProfileRegion& operator=(const ProfileRegion&) = delete;
  ~ProfileRegion() {
    if (pushed_) Kokkos::Profiling::popRegion();
  }

 private:
  bool pushed_;
};

}  // namespace halolab
