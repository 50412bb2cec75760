#include "halolab/solver/model/texture.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace halolab::testing {
namespace {

const Box square{{0, 500}, {0, 500}};

Texture texture_of(const Box& cells, const std::function<double(int, int)>& k,
                   double anisotropy = 1.0, double c = 0.0) {
  return sample_texture(cells, [&](const Box& window) {
    EXPECT_EQ(window.within(cells), window);
    return WindowValues{
        {listed(window, [&](int i, int j) { return anisotropy * k(i, j); }), listed(window, k)},
        std::vector(window.cells(), c),
        std::vector(window.cells(), 0.0)};
  });
}

// On cells that are 6 wide and 2 high.
std::vector<CouplingSample::Cell> cells_with(const Texture& texture) {
  const Equation equation{.grid = {{500, 0.0, 3000.0}, {500, 0.0, 1000.0}}, .boundaries = {}};
  return sample_couplings(equation.outline(), square, texture).cells;
}

TEST(Texture, IsRoughWhereOppositeFacesDiffer) {
  EXPECT_EQ(texture_of(square, [](int i, int) { return std::exp(i); }).roughness, 0);
  // Every face lies between a high k and a low one.
  EXPECT_EQ(texture_of(square, [](int i, int j) { return (i + j) % 2 ? 1e6 : 1; }).roughness, 0);
  // Along x, each cell of a high k has one face within its stripe.
  EXPECT_EQ(texture_of(square, [](int i, int) { return i % 14 < 7 ? 1e6 : 1; }).roughness,
            0.5 * 2 / 14);
}

TEST(Texture, TakesWhatIsClosedOrMissingForAHole) {
  EXPECT_FALSE(texture_of(square, [](int, int) { return 1e-200; }).has_holes);
  for (const double closed : {0.0, std::nan("")}) {
    const Texture texture = texture_of(square, [=](int i, int) { return i < 250 ? closed : 1; });
    EXPECT_TRUE(texture.has_holes);
    for (const auto& [stretch, sink] : cells_with(texture))
      ASSERT_TRUE(sink == 0 || sink == INFINITY);
  }
}

TEST(Texture, AHigherKShortensItsDirection) {
  const auto k = [](int i, int j) { return 1 + i * j; };
  for (const auto& [anisotropy, expected] :
       {std::pair{1.0, 3.0}, {9.0, 1.0}, {900.0, 10.0}, {0.0, 500.0}}) {
    for (const auto& [stretch, sink] : cells_with(texture_of(square, k, anisotropy)))
      ASSERT_NEAR(stretch, expected, 1e-12);
  }
}

TEST(Texture, WeighsAReactionAgainstTheCouplings) {
  const auto k = [](int, int) { return 36.0; };
  for (const auto& [stretch, sink] : cells_with(texture_of(square, k, 1.0, /*c=*/5.0)))
    ASSERT_NEAR(sink, 5.0 / (1 + 9), 1e-12);
}

TEST(Texture, SamplesATileOfAnyShape) {
  for (const Box& tile : {Box{{7, 8}, {3, 4}}, Box{{5, 22}, {9, 10}}, Box{{1, 3}, {0, 999}}}) {
    const Texture texture = texture_of(tile, [](int, int) { return 2.0; });
    EXPECT_EQ(texture.roughness, 0);
    EXPECT_FALSE(texture.blocks.empty());
  }
}

}  // namespace
}  // namespace halolab::testing
