// Exchanges that would hang are errors in the C interface, and so in Fortran and Python.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "halolab/halolab.h"
#include "support/world.hpp"

namespace halolab {
namespace {

class WouldHang : public ::testing::Test {
 protected:
  void SetUp() override {
    if (testing::world().size() == 1) GTEST_SKIP() << "one rank sends no message";
    const double cells[]{96, 96};
    ASSERT_EQ(halolab_input_create(testing::world().get(), &input_), HALOLAB_SUCCESS);
    ASSERT_EQ(halolab_set_list(input_, "grid.cells", cells, 2), HALOLAB_SUCCESS);
  }
  void TearDown() override { halolab_input_destroy(input_); }

  int code_of_solver(const char* mode) {
    EXPECT_EQ(halolab_set_text(input_, "exchange.mode", mode), HALOLAB_SUCCESS);
    halolab_solver* solver = nullptr;
    const int code = halolab_solver_create(input_, &solver);
    if (code == HALOLAB_SUCCESS) halolab_solver_destroy(solver);
    return code;
  }

  halolab_input* input_ = nullptr;
};

// Aggregation has exchanges of several kinds, and coarse levels on only some of the ranks.
TEST_F(WouldHang, AModeIsRefusedOnlyIfItDeadlocks) {
  ASSERT_EQ(halolab_set_text(input_, "equation.coefficient", "1 + x"), HALOLAB_SUCCESS);
  for (const char* method : {"cg", "auto"}) {
    ASSERT_EQ(halolab_set_text(input_, "solver.method", method), HALOLAB_SUCCESS);
    EXPECT_EQ(code_of_solver("ssend"), HALOLAB_BAD_INPUT);
    EXPECT_THAT(halolab_message(), ::testing::HasSubstr("Deadlock in mode ssend"));
    EXPECT_EQ(code_of_solver("chain"), HALOLAB_SUCCESS) << halolab_message();
  }
}

TEST_F(WouldHang, APatternIsRefusedOnlyIfItDeadlocks) {
  const char* sound[]{"isend all", "recv all", "waitall"};
  const char* receives_first[]{"recv all", "send all"};
  ASSERT_EQ(halolab_set_texts(input_, "exchange.modes.sound.steps", sound, 3), HALOLAB_SUCCESS);
  ASSERT_EQ(halolab_set_texts(input_, "exchange.modes.bad.steps", receives_first, 2),
            HALOLAB_SUCCESS);
  ASSERT_EQ(halolab_set_text(input_, "solver.method", "multigrid"), HALOLAB_SUCCESS);
  EXPECT_EQ(code_of_solver("sound"), HALOLAB_SUCCESS) << halolab_message();
  EXPECT_EQ(code_of_solver("bad"), HALOLAB_BAD_INPUT);
  EXPECT_THAT(halolab_message(), ::testing::HasSubstr("Deadlock in mode bad"));
}

// Even tiles block before `compute` on a receive that odd ones make after it. The lists take turns,
// so that stamps travel too.
TEST_F(WouldHang, APatternWithMessagesAfterComputeEndsALoopOfProgress) {
  const char* steps[]{"even: ssend all", "odd: isend all", "compute", "recv all", "waitall"};
  ASSERT_EQ(halolab_set_texts(input_, "exchange.modes.late.steps", steps, 5), HALOLAB_SUCCESS);
  ASSERT_EQ(halolab_set_text(input_, "exchange.mode", "late"), HALOLAB_SUCCESS);
  ASSERT_EQ(halolab_set_text(input_, "decomposition.tiles", "rows"), HALOLAB_SUCCESS);
  halolab_tile tile{};
  halolab_exchange* exchange = nullptr;
  ASSERT_EQ(halolab_input_tile(input_, &tile), HALOLAB_SUCCESS);
  ASSERT_EQ(halolab_exchange_create(input_, &exchange), HALOLAB_SUCCESS);
  const int rank = testing::world().rank();
  for (const int count : {1, 2, 1, 1, 2}) {
    std::vector<double> first(static_cast<std::size_t>(tile.nx + 2) * (tile.ny + 2), rank);
    std::vector<double> second = first;
    const halolab_array arrays[]{{first.data(), sizeof(double), tile.nx + 2, tile.ny + 2, 0},
                                 {second.data(), sizeof(double), tile.nx + 2, tile.ny + 2, 0}};
    ASSERT_EQ(halolab_exchange_start(exchange, arrays, count), HALOLAB_SUCCESS);
    for (int arrived = 0; arrived == 0;)
      ASSERT_EQ(halolab_exchange_progress(exchange, &arrived), HALOLAB_SUCCESS);
    ASSERT_EQ(halolab_exchange_finish(exchange), HALOLAB_SUCCESS);
    EXPECT_EQ(first[1], std::max(rank - 1, 0));
  }
  EXPECT_EQ(halolab_exchange_destroy(exchange), HALOLAB_SUCCESS);
}

TEST_F(WouldHang, ANeighbourWithMoreArraysIsNamed) {
  halolab_tile tile{};
  halolab_exchange* exchange = nullptr;
  ASSERT_EQ(halolab_input_tile(input_, &tile), HALOLAB_SUCCESS);
  ASSERT_EQ(halolab_exchange_create(input_, &exchange), HALOLAB_SUCCESS);
  std::vector<double> cells(static_cast<std::size_t>(tile.nx + 2) * (tile.ny + 2));
  const halolab_array array{cells.data(), sizeof(double), tile.nx + 2, tile.ny + 2,
                            (tile.nx + 2) * std::ptrdiff_t{sizeof(double)}};
  const halolab_array arrays[]{array, array};
  EXPECT_EQ(halolab_exchange_halos(exchange, arrays, 1), HALOLAB_SUCCESS);
  EXPECT_EQ(halolab_exchange_halos(exchange, arrays, 1 + testing::world().rank() % 2),
            HALOLAB_BAD_INPUT);
  EXPECT_THAT(halolab_message(), ::testing::HasSubstr("2 arrays with 16 bytes a cell"));
  EXPECT_EQ(halolab_exchange_destroy(exchange), HALOLAB_SUCCESS);
}

TEST_F(WouldHang, ANullListFailsItsNeighboursToo) {
  halolab_tile tile{};
  halolab_exchange* exchange = nullptr;
  ASSERT_EQ(halolab_input_tile(input_, &tile), HALOLAB_SUCCESS);
  ASSERT_EQ(halolab_exchange_create(input_, &exchange), HALOLAB_SUCCESS);
  std::vector<double> cells(static_cast<std::size_t>(tile.nx + 2) * (tile.ny + 2));
  const halolab_array array{cells.data(), sizeof(double), tile.nx + 2, tile.ny + 2, 0};
  EXPECT_EQ(halolab_exchange_halos(exchange, &array, 1), HALOLAB_SUCCESS);
  const bool is_at_fault = testing::world().rank() % 2 == 1;
  EXPECT_EQ(halolab_exchange_halos(exchange, is_at_fault ? nullptr : &array, 1), HALOLAB_BAD_INPUT);
  EXPECT_THAT(halolab_message(),
              ::testing::HasSubstr(is_at_fault ? "at least one array" : "could not exchange"));
  EXPECT_EQ(halolab_exchange_destroy(exchange), HALOLAB_SUCCESS);
}

}  // namespace
}  // namespace halolab
