#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>

#include "halolab/from_input/build_problem.hpp"
#include "halolab/input/load.hpp"
#include "support/world.hpp"

namespace halolab::testing {
namespace {

// Each array is 0 or 1 at random, and is the same whenever it is read.
class RandomMasks final : public ArrayReader {
 public:
  explicit RandomMasks(unsigned seed) : seed_(seed) {}

  void read_tile(const StoredArray& array, const Grid&, const HostField& field) const override {
    std::mt19937 random(100 * seed_ + array.dataset.front());
    const Box& tile = field.tile();
    for (int j = tile.y.begin; j < tile.y.end; ++j) {
      for (int i = tile.x.begin; i < tile.x.end; ++i) field.cells()(i, j) = random() % 2 == 0;
    }
    // The two ends of a periodic grid are one face.
    for (int j = 0; j < tile.y.end && array.dataset == "x"; ++j)
      field.cells()(tile.x.end - 1, j) = field.cells()(0, j);
    for (int i = 0; i < tile.x.end && array.dataset == "y"; ++i)
      field.cells()(i, tile.y.end - 1) = field.cells()(i, 0);
  }
  std::vector<double> read_line(const StoredArray&, const labels::Target&,
                                const Range&) const override {
    return {};
  }

 private:
  unsigned seed_;
};

std::string random_input(std::mt19937& random) {
  const auto one_of = [&random](const std::vector<std::string>& texts) {
    return texts[random() % texts.size()];
  };
  std::string text = one_of({"grid.cells = [7, 6]\n", "grid.cells = [1, 9]\n",
                             "grid.cells = [9, 1]\n", "grid.cells = [2, 8]\n"});
  for (const char name : {'a', 'b', 'c', 'd'})
    text += fmt::format("data.{0}.dataset = '{0}'\n", name);
  text += one_of({"equation.coefficient = 'a'\n", "equation.coefficient = 'a ? 1 : 1e-300'\n",
                  "equation.face_coefficient_x.dataset = 'x'\n",
                  "equation.face_coefficient_x = 0\n", ""});
  text += one_of({"equation.coefficient_y = 'b'\n", "equation.coefficient_y = 0\n",
                  "equation.face_coefficient_y.dataset = 'y'\n", "", ""});
  text += one_of({"equation.reaction = 'c*d'\n", ""});
  text += one_of({"regions.r = { where = 'b && c && d' }\n",
                  "regions.r = { where = 'b && c && d', held_at = 'centres' }\n", "", ""});
  for (const auto& pair : {std::array{"left", "right"}, std::array{"bottom", "top"}}) {
    const bool is_ring = random() % 3 == 0;
    for (const char* side : pair) {
      text +=
          fmt::format("boundary.{} = {{ {} }}\n", side,
                      is_ring ? "type = 'periodic'"
                              : one_of({"", "type = 'neumann'", "type = 'robin', alpha = 'd'"}));
    }
  }
  return text;
}

// A cell that was wrongly taken for a hole would lose its source without a word.
TEST(UnusedCells, HaveExactlyTheHolesOfTheSolver) {
  const mpi::Communicator& comm = alone();
  std::mt19937 random(1);
  int holes = 0;
  for (unsigned trial = 0; trial < 600; ++trial) {
    const std::string text = random_input(random);
    const Config config = parse_config(text, /*file=*/{});
    const Distribution distribution = distribute_on(decompose(config, comm.size()), comm, config);
    try {
      const Problem problem = build_problem(comm, config, distribution, RandomMasks(trial));
      PoissonSolver solver(comm, distribution, problem.equation,
                           accept_equation(comm, distribution, problem.equation, config.solver),
                           make_field("u", problem.tile, distribution.halo), problem.source);
      solver.solve(problem.forcing, Guess::zero, [](const Progress&) { return true; });
      const HostField u = to_host(solver.solution());
      for (int j = 0; j < config.grid.y.cells; ++j) {
        for (int i = 0; i < config.grid.x.cells; ++i) {
          const bool is_hole = std::isnan(u.cells()(i, j));
          ASSERT_EQ(problem.unused.holes.contains(i, j), is_hole) << text << i << ", " << j;
          holes += is_hole ? 1 : 0;
        }
      }
    } catch (const Error&) {
      continue;  // as when a region is empty, or nothing conducts
    }
  }
  EXPECT_GT(holes, 1000);
}

}  // namespace
}  // namespace halolab::testing
