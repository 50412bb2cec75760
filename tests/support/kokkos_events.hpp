#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <map>
#include <new>
#include <string>
#include <string_view>

// What Kokkos tells a profiling tool.
namespace halolab::testing {

// Listens while it lives. There can be one at a time.
class KokkosEvents {
 public:
  KokkosEvents() {
    listener = this;
    Kokkos::Tools::Experimental::set_allocate_data_callback(on_allocation);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(on_release);
    Kokkos::Tools::Experimental::set_begin_deep_copy_callback(on_copy);
    Kokkos::Tools::Experimental::set_begin_parallel_for_callback(on_loop);
  }
  KokkosEvents(const KokkosEvents&) = delete;
  KokkosEvents& operator=(const KokkosEvents&) = delete;
  ~KokkosEvents() {
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(nullptr);
    Kokkos::Tools::Experimental::set_begin_deep_copy_callback(nullptr);
    Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
  }

  using BytesByLabel = std::map<std::string, std::int64_t>;
  static std::int64_t total(const BytesByLabel& bytes) {
    std::int64_t sum = 0;
    for (const auto& item : bytes) sum += item.second;
    return sum;
  }

  BytesByLabel allocated;
  BytesByLabel copied_from;
  std::int64_t held = 0;  // beyond what was held when this was made
  std::int64_t most_held = 0;
  // Once this label has been allocated, the next loop throws as if memory had run out.
  std::string fail_after;

 private:
  using Space = Kokkos::Tools::SpaceHandle;

  static void on_allocation(Space, const char* label, const void*, std::uint64_t bytes) {
    listener->allocated[label] += static_cast<std::int64_t>(bytes);
    listener->held += static_cast<std::int64_t>(bytes);
    listener->most_held = std::max(listener->most_held, listener->held);
  }
  static void on_release(Space, const char*, const void*, std::uint64_t bytes) {
    listener->held -= static_cast<std::int64_t>(bytes);
  }
  static void on_copy(Space, const char*, const void* to, Space, const char* label,
                      const void* from, std::uint64_t bytes) {
    const bool only_fills = std::string_view(label) == "Scalar";
    if (to != from && !only_fills) listener->copied_from[label] += static_cast<std::int64_t>(bytes);
  }
  static void on_loop(const char*, std::uint32_t, std::uint64_t*) {
    if (listener->fail_after.empty() || !listener->allocated.contains(listener->fail_after)) return;
    listener->fail_after.clear();
    throw std::bad_alloc();
  }

  static inline KokkosEvents* listener = nullptr;
};

}  // namespace halolab::testing
