#include "halolab/solver/methods/aggregation/slots.hpp"

#include "halolab/field/for_each_cell.hpp"

namespace halolab::aggregation {

void Slots::pack(const double* vector, double* messages) const {
  const Slot* slot = slots_.data();
  for_each_cell(
      "halolab::aggregation::pack", row(),
      KOKKOS_LAMBDA(int n, int) { messages[slot[n].place] = vector[slot[n].unknown]; });
}

void Slots::unpack(const double* messages, double* vector) const {
  const Slot* slot = slots_.data();
  for_each_cell(
      "halolab::aggregation::unpack", row(),
      KOKKOS_LAMBDA(int n, int) { vector[slot[n].unknown] = messages[slot[n].place]; });
}

}  // namespace halolab::aggregation
