#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include "halolab/error.hpp"
#include "halolab/mesh/box.hpp"

namespace halolab {

// Rows of cells of any trivially copyable type, in memory that whoever packs them can reach.
struct AnyArray {
  void* data;
  std::size_t cell_bytes;
  std::size_t rows;
  std::size_t columns;
  std::size_t row_bytes;                // from the start of one row to the start of the next
  std::shared_ptr<const void> owner{};  // keeps the cells alive while they are exchanged

  // Why its rows cannot be read, if they cannot, as a phrase that follows its name.
  std::optional<std::string> fault_in_layout() const;
  // Likewise, why it is not this tile with a halo of at most `widest` on both of its sides.
  std::optional<std::string> fault_in_shape(const Box& tile, const Halo& widest) const;
  Halo halo_around(const Box& tile) const;

  // Of a view that is indexed (row, column), and whose rows may be padded. It keeps a copy of the
  // view, in memory from `allocator`.
  template <class View, class Allocator = std::allocator<View>>
  static AnyArray of(const View& view, const Allocator& allocator = {}) {
    AnyArray array = borrowed(view);
    array.owner = std::allocate_shared<View>(allocator, view);
    return array;
  }

  // The same without an owner.
  template <class... Traits>
  static AnyArray borrowed(const Kokkos::View<Traits...>& view) {
    using View = Kokkos::View<Traits...>;
    using Cell = typename View::value_type;
    static_assert(View::rank == 2, "an array is indexed (row, column)");
    static_assert(std::is_trivially_copyable_v<Cell> && !std::is_const_v<Cell>,
                  "an exchange overwrites cells as bytes");
    static_assert(Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace,
                                             typename View::memory_space>::accessible,
                  "kernels must be able to reach the array");
    if (view.size() > 0 && view.stride(1) != 1)
      throw Error(Fault::input, "the cells of a row must be adjacent, as in LayoutRight");
    return {view.data(), sizeof(Cell), view.extent(0), view.extent(1),
            view.stride(0) * sizeof(Cell)};
  }
};

}  // namespace halolab
