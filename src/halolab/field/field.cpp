#include "halolab/field/field.hpp"

#include "halolab/field/array.hpp"
#include "halolab/field/for_each_cell.hpp"

namespace halolab {
namespace {

template <class Space>
BasicField<Space> allocate_field(const std::string& label, const Box& tile, int halo) {
  const Box storage = storage_box(tile, halo);
  const auto view = detail::make_unset_view<typename BasicField<Space>::View>(
      "halolab::field::" + label, storage.y.size(), storage.x.size());
  return {view, tile, halo};
}

template <class To, class From>
BasicField<To> in_memory(const BasicField<From>& field) {
  if constexpr (on_host) {
    return {field.view(), field.tile(), field.halo()};
  } else {
    BasicField<To> mirror = allocate_field<To>("mirror", field.tile(), field.halo());
    Kokkos::deep_copy(mirror.view(), field.view());
    return mirror;
  }
}

}  // namespace

Box storage_box(const Box& tile, int halo) {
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
