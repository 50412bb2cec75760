#include "halolab/field/statistics.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "halolab/field/exact_sum.hpp"
#include "support/random.hpp"
#include "support/world.hpp"

namespace halolab::testing {
namespace {

constexpr int columns = 301;
constexpr int rows = 67;

template <class Value>
Field filled_tile(const Box& tile, const Value& value) {
  const HostField field = make_host_field("terms", tile, 1);
  for (int j = tile.y.begin; j < tile.y.end; ++j) {
    for (int i = tile.x.begin; i < tile.x.end; ++i) field.cells()(i, j) = value(i, j);
  }
  return to_device(field);
}

Box some_tile(Random& random) {
  return random.decomposition(columns, rows, world().size(), false, false).tile(world().rank());
}

TEST(ExactSum, IsAccurateAndTheSameOnAnyDecompositionAtAnyScale) {
  Random random(11);
  for (const double scale : {1.0, -1e-250, 1e250}) {
    const auto term = [&](int i, int j) { return scale * std::sin(i * j) * std::exp(-i / 10.0); };
    long double reference = 0;
    for (int n = 0; n < columns * rows; ++n) reference += term(n % columns, n / columns);
    const Field whole = filled_tile({{0, columns}, {0, rows}}, term);
    const Field part = filled_tile(some_tile(random), term);

    for (const double expected : {0.0, 1e-9, 1.0, 1e4, 1e9}) {
      const auto total = [&](const mpi::Communicator& comm, const Field& field) {
        return exact_sum("test", comm, field.tile(), field.cells(), expected * std::abs(scale))
            .value;
      };
      EXPECT_EQ(total(world(), part), total(alone(), whole));
      EXPECT_NEAR(total(world(), part) / scale, static_cast<double>(reference / scale), 1e-10);
    }
    EXPECT_EQ(checksum(world(), part), checksum(alone(), whole));
  }
}

TEST(Statistics, OfAKnownField) {
  Random random(12);
  const Field field =
      filled_tile(some_tile(random), [](int i, int) { return i == 7 ? -3.0 : 0.0; });
  EXPECT_EQ(totals_of(world(), field).sum, -3.0 * rows);
  EXPECT_EQ(sum_of_magnitudes(world(), field), 3.0 * rows);
  EXPECT_EQ(max_magnitude(world(), field), 3.0);
}

TEST(Statistics, ANotANumberIsNeverLost) {
  Random random(13);
  const Field field = filled_tile(
      some_tile(random), [](int i, int j) { return i == 100 && j == 30 ? std::nan("") : 1.0; });
  EXPECT_TRUE(std::isinf(max_magnitude(world(), field)));
  EXPECT_FALSE(std::isfinite(totals_of(world(), field).sum));
}

TEST(Checksum, NoticesCellsThatTradePlaces) {
  const auto spike_at = [](int column) {
    return checksum(alone(), filled_tile({{0, 4}, {0, 4}},
                                         [=](int i, int) { return i == column ? 1.0 : 0.0; }));
  };
  EXPECT_NE(spike_at(1), spike_at(2));
}

}  // namespace
}  // namespace halolab::testing
