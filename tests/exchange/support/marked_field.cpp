#include "exchange/support/marked_field.hpp"

#include <cmath>
#include <limits>

namespace halolab::testing {
namespace {

template <class Body>
void visit(const HostField& host, const Body& body) {
  const Box& box = host.storage();
  const Cells cells = host.cells();
  for (int j = box.y.begin; j < box.y.end; ++j) {
    for (int i = box.x.begin; i < box.x.end; ++i) body(i, j, cells(i, j));
  }
}

}  // namespace

MarkedField::MarkedField(const Decomposition& tiles, int halo, double mark)
    : tiles_(tiles), mark_(mark) {
  const HostField host = make_host_field("marked", tiles.tile(world().rank()), halo);
  visit(host, [&](int i, int j, double& cell) {
    cell = host.tile().contains(i, j) ? value(i, j) : std::numeric_limits<double>::quiet_NaN();
  });
  field_ = to_device(host);
}

::testing::AssertionResult MarkedField::is_exchanged(Ghosts filled) const {
  auto result = ::testing::AssertionSuccess();
  visit(to_host(field_), [&](int i, int j, double cell) {
    const bool right = is_filled(i, j, filled) ? cell == value(i, j) : std::isnan(cell);
    if (right || !result) return;
    result = ::testing::AssertionFailure()
             << "rank " << world().rank() << " has " << cell << " at " << i << ", " << j;
  });
  return result;
}

double MarkedField::value(int i, int j) const {
  const int nx = tiles_.x.cells();
  return mark_ + 1.0 * wrapped(j, tiles_.y.cells()) * nx + wrapped(i, nx);
}

bool MarkedField::is_filled(int i, int j, Ghosts filled) const {
  const Box& tile = field_.tile();
  const bool in_corner = !tile.x.contains(i) && !tile.y.contains(j);
  return tile.grown(field_.halo()).contains(i, j) &&
         (!in_corner || filled == Ghosts::with_corners) &&
         (tiles_.x.periodic() || tiles_.box().x.contains(i)) &&
         (tiles_.y.periodic() || tiles_.box().y.contains(j)) && has_a_rank(i, j);
}

bool MarkedField::has_a_rank(int i, int j) const {
  if (tiles_.dropped_tiles() == 0) return true;
  for (int rank = 0; rank < tiles_.ranks(); ++rank) {
    if (tiles_.tile(rank).contains(wrapped(i, tiles_.x.cells()), wrapped(j, tiles_.y.cells())))
      return true;
  }
  return false;
}

}  // namespace halolab::testing
