#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

#include "halolab/mesh/box.hpp"

namespace halolab {

using Execution = Kokkos::DefaultExecutionSpace;
using Memory = Execution::memory_space;

// False on a GPU, and in the build that takes a GPU's every branch on the CPU, to test them.
#ifdef HALOLAB_REHEARSE_GPU
inline constexpr bool on_host = false;
#else
inline constexpr bool on_host = std::is_same_v<Memory, Kokkos::HostSpace>;
#endif

// For every policy of a GPU's. Without it, Kokkos launches a functor of 512 bytes or more through
// constant memory, and so waits for the last such kernel to end.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

// A field's cells by global index: what a kernel captures. It owns nothing.
template <class T>
struct BasicCells {
  T* data = nullptr;
  std::ptrdiff_t pitch = 0;
  std::ptrdiff_t origin = 0;

  // The cells of an array that holds exactly this box, x fastest.
  static BasicCells over(T* array, const Box& box) {
    const std::ptrdiff_t width = box.x.size();
    return {array, width, -(box.y.begin * width + box.x.begin)};
  }
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int i, int j) const {
    return data[origin + j * pitch + i];
  }
};

using Cells = BasicCells<double>;

// The cells that a field stores: its tile, its halo, and padding that starts each row of the tile
// on a cache line. Fields that share this box can share MPI datatypes.
Box storage_box(const Box& tile, int halo);

// One rank's tile of a field, with a halo, x fastest. Like a Kokkos view, copies share their cells.
template <class Space>
class BasicField {
 public:
  using View = Kokkos::View<double**, Kokkos::LayoutRight, Space>;

  BasicField() = default;
  BasicField(View view, const Box& tile, int halo)
      : view_(std::move(view)), tile_(tile), storage_(storage_box(tile, halo)), halo_(halo) {}

  const Box& tile() const { return tile_; }
  int halo() const { return halo_; }
  const Box& storage() const { return storage_; }
  const View& view() const { return view_; }
  double* data() const { return view_.data(); }
  Cells cells() const { return Cells::over(data(), storage_); }

 private:
  View view_;
  Box tile_;
  Box storage_;
  int halo_ = 0;
};

using Field = BasicField<Memory>;
using HostField = BasicField<Kokkos::HostSpace>;

// Zero everywhere.
Field make_field(const std::string& label, const Box& tile, int halo);
HostField make_host_field(const std::string& label, const Box& tile, int halo);
// Zero around the tile and unset inside it, which saves a pass over memory.
Field make_unset_field(const std::string& label, const Box& tile, int halo);
// Unset everywhere. Pages that nobody touches cost neither time nor memory.
Field make_scratch_field(const std::string& label, const Box& tile, int halo);

// These copy only where the host and the device have memories of their own.
HostField to_host(const Field& field);
Field to_device(const HostField& field);

void fill(const Field& field, const Box& box, double value);
void zero_around_tile(const Field& field);
void copy(Cells from, Cells to, const Box& box);
inline void copy(const Field& from, const Field& to, const Box& box) {
  copy(from.cells(), to.cells(), box);
}

}  // namespace halolab
