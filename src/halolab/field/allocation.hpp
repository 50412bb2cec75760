#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <exception>
#include <string>

namespace halolab {

[[noreturn]] void throw_out_of_memory(const std::string& label, std::size_t bytes,
                                      const char* space);

// A view's own unset memory. Each version of Kokkos fails with another type and text, so this
// throws an Error instead.
template <class View, class... Extents>
View allocate_view(const std::string& label, Extents... extents) {
  try {
    return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), extents...);
  } catch (const std::exception&) {
    if (!Kokkos::is_initialized()) throw;
    throw_out_of_memory(label, (sizeof(typename View::value_type) * ... * extents),
                        View::memory_space::name());
  }
}

}  // namespace halolab
