#include "halolab/field/host_cells.hpp"

#include "halolab/field/for_each_cell.hpp"

namespace halolab {

HostCells::HostCells(const Field& field, const Box& box) {
  if (on_host) {
    shared_ = field.view();
    cells_ = field.cells();
    return;
  }
  if (box.empty()) return;
  const auto packed = make_unset_array<double, Memory>("packed cells", box.cells());
  copy(field.cells(), Cells::over(packed.data(), box), box);
  copy_ = to_host(packed);
  cells_ = Cells::over(copy_.data(), box);
}

std::vector<double> values_at(const Field& field, const std::vector<CellIndex>& cells) {
  if (cells.empty()) return {};
  const DeviceArray<CellIndex> wanted = to_device(make_array("wanted cells", cells));
  const auto found = make_unset_array<double, Memory>("found values", cells.size());
  const CellIndex* const cell = wanted.data();
  double* const value = found.data();
  const Cells from = field.cells();
  for_each_cell(
      "halolab::field::values_at", Box{{0, static_cast<int>(cells.size())}, {0, 1}},
      KOKKOS_LAMBDA(int n, int) { value[n] = from(cell[n].i, cell[n].j); });
  const HostArray<double> values = to_host(found);
  return {values.data(), values.data() + values.size()};
}

}  // namespace halolab
