#include "halolab/field/field.hpp"

#include <memory>

#include "halolab/field/for_each_cell.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace halolab {
namespace {

// First touch is several times cheaper in huge pages, and strips of rows miss the TLB less.
void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, data, bytes) != nullptr) madvise(data, bytes, MADV_HUGEPAGE);
#endif
}

template <class Space>
BasicField<Space> allocate_field(const std::string& label, const Box& tile, int halo) {
  const Box storage = storage_box(tile, halo);
  const typename BasicField<Space>::View view(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "halolab::field::" + label), storage.y.size(),
      storage.x.size());
  if (std::is_same_v<Space, Kokkos::HostSpace>) {
    prefer_huge_pages(view.data(), view.span() * sizeof(double));
  }
  return {view, tile, halo};
}

template <class To, class From>
BasicField<To> in_memory(const BasicField<From>& field) {
  const auto& from = field.view();
  if constexpr (on_host) {
    return {from, field.tile(), field.halo()};
  } else {
    const typename BasicField<To>::View to(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("halolab::field::mirror")),
        from.extent(0), from.extent(1));
    Kokkos::deep_copy(to, from);
    return {to, field.tile(), field.halo()};
  }
}

}  // namespace

Box storage_box(const Box& tile, int halo, Padding padding) {
  if (padding == Padding::none) return tile.grown(halo);
  constexpr int line = on_host ? 8 : 16;
  const auto lines = [](int cells) { return (cells + line - 1) / line; };
  const int begin = tile.x.begin - lines(halo) * line;
  // An odd number of lines a row keeps a column from falling into a single cache set.
  const int pitch = ((lines(halo) + lines(tile.x.size() + halo)) | 1) * line;
  return {{begin, begin + pitch}, tile.y.grown(halo)};
}

Field make_field(const std::string& label, const Box& tile, int halo) {
  Field field = allocate_field<Memory>(label, tile, halo);
  fill(field, field.storage(), 0.0);
  return field;
}

HostField make_host_field(const std::string& label, const Box& tile, int halo) {
  HostField field = allocate_field<Kokkos::HostSpace>(label, tile, halo);
  Kokkos::deep_copy(field.view(), 0.0);
  return field;
}

Field make_unset_field(const std::string& label, const Box& tile, int halo) {
  Field field = allocate_field<Memory>(label, tile, halo);
  zero_around_tile(field);
  return field;
}

Field make_scratch_field(const std::string& label, const Box& tile, int halo) {
  return allocate_field<Memory>(label, tile, halo);
}

HostField to_host(const Field& field) { return in_memory<Kokkos::HostSpace>(field); }

Field to_device(const HostField& field) { return in_memory<Memory>(field); }

void fill(const Field& field, const Box& box, double value) {
  const Cells cells = field.cells();
  for_each_cell(
      "halolab::field::fill", box, KOKKOS_LAMBDA(int i, int j) { cells(i, j) = value; });
}

void zero_around_tile(const Field& field) {
  for (const Box& part : frame(field.storage(), field.tile())) fill(field, part, 0.0);
}

void copy(Cells from, Cells to, const Box& box) {
  for_each_cell(
      "halolab::field::copy", box, KOKKOS_LAMBDA(int i, int j) { to(i, j) = from(i, j); });
}

}  // namespace halolab
