#include "exchange/support/marked_array.hpp"

namespace halolab::testing {

void MarkedArray::reset() {
  ++mark_;
  const auto host = Kokkos::create_mirror(bytes_);
  for (int n = 0; n < host.extent_int(0); ++n) host(n) = expected(n, /*exchanged=*/false);
  Kokkos::deep_copy(bytes_, host);
}

::testing::AssertionResult MarkedArray::is_exchanged() const {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, bytes_);
  for (int n = 0; n < host.extent_int(0); ++n) {
    if (host(n) == expected(n, /*exchanged=*/true)) continue;
    return ::testing::AssertionFailure()
           << "rank " << world().rank() << ", row " << n / pitch() << ", byte " << n % pitch();
  }
  return ::testing::AssertionSuccess();
}

std::uint8_t MarkedArray::expected(int n, bool exchanged) const {
  const int in_row = n % pitch() - padding_;
  const int i = cells_.x.begin + in_row / cell_bytes_;
  const int j = cells_.y.begin + n / pitch();
  const auto exists = [](const Partition& axis, int index) {
    return axis.periodic() || (index >= 0 && index < axis.cells());
  };
  const bool is_known =
      exchanged ? exists(tiles_.x, i) && exists(tiles_.y, j) : tile_.contains(i, j);
  if (in_row < 0 || !is_known) return 240 + world().rank();
  const unsigned mixed = wrapped(i, tiles_.x.cells()) * 7919U +
                         wrapped(j, tiles_.y.cells()) * 104729U + in_row % cell_bytes_ * 31U +
                         mark_ * 101U;
  return (mixed * 2654435761U >> 8U) % 240;
}

}  // namespace halolab::testing
