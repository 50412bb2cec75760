#pragma once

#include <Kokkos_Core.hpp>
#include <any>
#include <cstddef>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

namespace halolab {

// Keeps the memory of arrays and fields that have gone, for the next ones of the same label. It
// holds a view of each block, so a block is spare when that view is the only one left.
class SpareArrays {
 public:
  // While it lives, this thread's new arrays and fields come from `spares`.
  class Scope {
   public:
    explicit Scope(SpareArrays& spares);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    SpareArrays* outer_;
  };

  // Null outside any scope.
  static SpareArrays* in_scope();

  // A view with at least so many rows. Unless one is spare, it calls `allocate(rows)`.
  template <class View, class Allocate>
  View take(const std::string& label, std::size_t rows, std::size_t row_bytes,
            const Allocate& allocate) {
    if (const Block* spare = take_spare(typeid(View), label, rows, row_bytes))
      return std::any_cast<View>(spare->view);
    // A field's size is fixed, and a list's changes a little with the coefficients.
    const std::size_t capacity = View::rank == 1 ? with_room_to_grow(rows) : rows;
    const View view = allocate(capacity);
    blocks_.push_back({view, &users_of<View>, label, capacity, row_bytes});
    return view;
  }

  std::size_t spare_bytes() const;
  void release_spare();
  // Frees only the blocks that were spare throughout the last scope.
  void release_idle();

 private:
  struct Block {
    std::any view;
    int (*users)(const std::any& view);
    std::string label;
    std::size_t rows;
    std::size_t row_bytes;
    bool is_idle = false;

    bool is_spare() const { return users(view) == 1; }
  };

  template <class View>
  static int users_of(const std::any& view) {
    return std::any_cast<const View&>(view).use_count();
  }
  static std::size_t with_room_to_grow(std::size_t rows) { return rows + rows / 8 + 64; }
  const Block* take_spare(const std::type_info& type, const std::string& label, std::size_t rows,
                          std::size_t row_bytes);

  std::vector<Block> blocks_;
};

// An unset view of `rows` by `extents`: a spare of this thread's scope, or else `allocate(rows)`.
template <class View, class Allocate, class... Extents>
View spare_or_new(const std::string& label, const Allocate& allocate, std::size_t rows,
                  Extents... extents) {
  const std::size_t row_bytes = (sizeof(typename View::value_type) * ... * extents);
  SpareArrays* const spares = SpareArrays::in_scope();
  if (spares == nullptr || rows * row_bytes == 0) return allocate(rows);
  const View block = spares->take<View>(label, rows, row_bytes, allocate);
  return View(block, std::pair{std::size_t{0}, rows}, (void(extents), Kokkos::ALL)...);
}

}  // namespace halolab
