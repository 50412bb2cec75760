#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <vector>

#include "halolab/halolab.h"
#include "halolab/halolab.hpp"
#include "support/kokkos_events.hpp"
#include "support/odd_arithmetic.hpp"
#include "support/world.hpp"

namespace halolab {
namespace {

using ::testing::HasSubstr;
using testing::world;

void succeeds(int code) { ASSERT_EQ(code, HALOLAB_SUCCESS) << halolab_message(); }

void is_refused(int code, const char* words) {
  EXPECT_EQ(code, HALOLAB_BAD_INPUT) << words;
  EXPECT_THAT(halolab_message(), HasSubstr(words));
}

// Doubles for a tile, with `gap` unused ones after each row.
struct Values {
  Values(const halolab_tile& tile, const std::function<double(int, int)>& at, int gap = 0)
      : pitch(tile.nx + gap),
        cells(static_cast<std::size_t>(pitch) * tile.ny, NAN),
        array{cells.data(), sizeof(double), tile.nx, tile.ny,
              pitch * std::ptrdiff_t{sizeof(double)}} {
    for (int j = 0; j < tile.ny; ++j) {
      for (int i = 0; i < tile.nx; ++i) cells[j * pitch + i] = at(tile.i + i, tile.j + j);
    }
  }
  double operator()(int i, int j) const { return cells[j * pitch + i]; }

  int pitch;
  std::vector<double> cells;
  halolab_array array;
};

double zero(int, int) { return 0.0; }
double source(int i, int j) { return (i * 7 + j * 3) % 11 - 4.0; }
double conductivity(int i, int j) { return (i / 5 + j / 4) % 2 == 0 ? 1.0 : 50.0; }

class CInterface : public ::testing::Test {
 protected:
  CInterface() {
    const double cells[]{37, 24};
    succeeds(halolab_input_create(world().get(), &input_));
    succeeds(halolab_set_list(input_, "grid.cells", cells, 2));
    succeeds(halolab_input_tile(input_, &tile_));
  }
  ~CInterface() override {
    succeeds(halolab_solver_destroy(solver_));
    succeeds(halolab_input_destroy(input_));
  }

  double number(const char* key) const {
    double value = NAN;
    succeeds(halolab_get_number(solver_, key, &value));
    return value;
  }

  halolab_input* input_ = nullptr;
  halolab_solver* solver_ = nullptr;
  halolab_tile tile_{};
};

Array array_of(const Values& values) {
  const Array array("values", values.array.ny, values.array.nx);
  const auto host = Kokkos::create_mirror_view(array);
  for (int j = 0; j < values.array.ny; ++j) {
    for (int i = 0; i < values.array.nx; ++i) host(j, i) = values(i, j);
  }
  Kokkos::deep_copy(array, host);
  return array;
}

TEST_F(CInterface, GivesTheEdgesOfTheTile) {
  succeeds(halolab_set_text(input_, "grid.x_edges", "(37*s)^2"));
  std::vector<double> x(tile_.nx + 1);
  std::vector<double> y(tile_.ny + 1);
  succeeds(halolab_input_edges(input_, x.data(), y.data()));
  for (int i = 0; i <= tile_.nx; ++i) EXPECT_NEAR(x[i], std::pow(tile_.i + i, 2), 1e-11);
  for (int j = 0; j <= tile_.ny; ++j) EXPECT_NEAR(y[j], (tile_.j + j) / 24.0, 1e-15);
  is_refused(halolab_input_edges(input_, x.data(), nullptr), "y is a null pointer");
}

TEST_F(CInterface, RefusesEdgesThatRanksGiveDifferently) {
  if (world().size() == 1) GTEST_SKIP();
  std::vector<double> positions(25);
  std::iota(positions.begin(), positions.end(), 0.0);
  if (world().rank() == 1) positions[7] = 7.5;
  succeeds(halolab_set_list(input_, "grid.y_edges", positions.data(), 25));
  is_refused(halolab_solver_create(input_, &solver_), R"(rank 1 has "grid"."y_edges")");
}

TEST_F(CInterface, GivesTheBitsOfTheLibrary) {
  const Domain domain(world().get(), {{37}, {24}});
  const Values f(tile_, source, 3);
  const Values k(tile_, conductivity, 1);
  for (const bool varies : {false, true}) {
    if (varies) succeeds(halolab_set_array(input_, "equation.coefficient", &k.array));
    succeeds(halolab_solver_destroy(solver_));
    succeeds(halolab_solver_create(input_, &solver_));
    const Values u(tile_, zero, 2);
    succeeds(halolab_solve(solver_, &f.array, nullptr, &u.array));

    Solver solver = varies ? Solver(domain, array_of(k)) : Solver(domain);
    const Array answer = domain.make_array();
    EXPECT_EQ(solver.solve(array_of(f), answer).iterations, number("iterations"));
    EXPECT_EQ(solver.flows().outflow[Side::top], number("outflow.top"));
    const auto expected = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, answer);
    int different = 0;
    for (int j = 0; j < tile_.ny; ++j) {
      for (int i = 0; i < tile_.nx; ++i) different += u(i, j) != expected(j, i) ? 1 : 0;
      EXPECT_TRUE(std::isnan(u(tile_.nx, j)));
    }
    EXPECT_EQ(different, 0);
  }
}

TEST_F(CInterface, RefusesBadArraysOnEveryRankAndThenSolves) {
  succeeds(halolab_solver_create(input_, &solver_));
  const Values f(tile_, source);
  const Values u(tile_, zero);
  const auto on_one_rank = [&](const std::function<void(halolab_array&)>& spoil) {
    halolab_array bad = f.array;
    if (world().is_root()) spoil(bad);
    return halolab_solve(solver_, &bad, nullptr, &u.array);
  };
  is_refused(on_one_rank([](halolab_array& bad) { --bad.nx; }), "f: has the wrong shape");
  is_refused(on_one_rank([](halolab_array& bad) { bad.ny = -1; }), "f: has -1 rows");
  is_refused(on_one_rank([](halolab_array& bad) { bad.data = nullptr; }), "f: has a null pointer");
  is_refused(on_one_rank([](halolab_array& bad) { bad.cell_bytes = 4; }), "f: must hold doubles");
  is_refused(on_one_rank([](halolab_array& bad) { bad.row_bytes = 8; }), "row_bytes = 8");
  is_refused(halolab_solve(solver_, &f.array, nullptr, world().is_root() ? nullptr : &u.array),
             "u: is a null pointer");
  const Values broken(tile_, [](int i, int j) { return i == 36 && j == 2 ? NAN : 0.0; });
  is_refused(halolab_solve(solver_, &broken.array, nullptr, &u.array),
             "f: is NaN in cell i = 36, j = 2");
  is_refused(halolab_solve(solver_, &f.array, &broken.array, &u.array), "the guess: is NaN");
  double unset = 0;
  is_refused(halolab_get_number(solver_, "iterations", &unset), "no solve");
  succeeds(halolab_solve(solver_, &f.array, &u.array, &u.array));
  is_refused(halolab_get_number(solver_, "outflow.lift", &unset),
             R"(did you mean "outflow.left"?)");
}

TEST_F(CInterface, RefusesNullStaleAndMistakenHandles) {
  halolab_tile tile{};
  is_refused(halolab_solver_tile(nullptr, &tile), "the solver is a null pointer");
  is_refused(halolab_solver_create(input_, nullptr), "null pointer");
  is_refused(halolab_set_text(input_, nullptr, "cg"), "the key is a null pointer");
  is_refused(halolab_set_text(input_, "solver.method", nullptr), "the text is a null pointer");
  is_refused(halolab_set_list(input_, "grid.x", nullptr, 2), "the list is a null pointer");
  is_refused(halolab_solver_tile(reinterpret_cast<halolab_solver*>(input_), &tile), "another kind");
  halolab_input* none = input_;
  is_refused(halolab_input_create(MPI_COMM_NULL, &none), "MPI_COMM_NULL");
  EXPECT_EQ(none, nullptr);

  halolab_solver* stale = nullptr;
  succeeds(halolab_solver_create(input_, &stale));
  succeeds(halolab_solver_destroy(stale));
  succeeds(halolab_solver_create(input_, &solver_));
  is_refused(halolab_solver_tile(stale, &tile), "has been destroyed");
  is_refused(halolab_solver_destroy(stale), "has been destroyed");
}

TEST_F(CInterface, ChecksKeysAsAnInputFileDoes) {
  is_refused(halolab_set_text(input_, "output.file", "u.h5"),
             "output.file: is a key of the program");
  succeeds(halolab_set_number(input_, "solver.tolerence", 1e-6));
  EXPECT_EQ(halolab_solver_create(input_, &solver_), HALOLAB_BAD_INPUT);
  EXPECT_STREQ(halolab_message(), R"(solver.tolerence: unknown key; did you mean "tolerance"?)");
}

TEST_F(CInterface, RefusesKeysThatDifferBetweenRanks) {
  if (world().size() == 1) GTEST_SKIP();
  if (world().is_root()) succeeds(halolab_set_number(input_, "boundary.bottom.value", 1));
  is_refused(halolab_solver_create(input_, &solver_),
             R"(rank 0 has "boundary"."bottom"."value" = 1,)");
}

TEST_F(CInterface, TellsOfSolvesThatEndEarly) {
  succeeds(halolab_set_text(input_, "solver.method", "jacobi"));
  succeeds(halolab_set_number(input_, "solver.max_iterations", 60));
  succeeds(halolab_set_number(input_, "solver.check_every", 10));
  succeeds(halolab_solver_create(input_, &solver_));
  const Values f(tile_, source);
  const Values u(tile_, zero);
  EXPECT_EQ(halolab_solve(solver_, &f.array, nullptr, &u.array), HALOLAB_UNSOLVED);
  EXPECT_THAT(halolab_message(), HasSubstr("not-converged after 60 iterations"));

  int calls = 0;
  const auto third_time = [](void* count) { return ++*static_cast<int*>(count) == 3 ? 1 : 0; };
  if (world().is_root()) succeeds(halolab_set_interrupt(solver_, third_time, &calls));
  EXPECT_EQ(halolab_solve(solver_, &f.array, nullptr, &u.array), HALOLAB_INTERRUPTED);
  EXPECT_EQ(number("iterations"), 20);
}

TEST_F(CInterface, ComputesInItsOwnArithmeticAndCallsBackInTheCallers) {
  const double cells[]{231, 150};
  succeeds(halolab_set_list(input_, "grid.cells", cells, 2));
  succeeds(halolab_set_text(input_, "equation.coefficient", "1.1 + x / 3"));
  succeeds(halolab_set_text(input_, "solver.method", "cg"));
  succeeds(halolab_input_tile(input_, &tile_));
  const Values f(tile_, source);
  const Values usual(tile_, zero);
  succeeds(halolab_solver_create(input_, &solver_));
  succeeds(halolab_solve(solver_, &f.array, nullptr, &usual.array));

  struct Caller {
    testing::OddArithmetic arithmetic{FE_DOWNWARD};
    int calls = 0;
  } caller;
  const auto look = [](void* context) {
    auto& seen = *static_cast<Caller*>(context);
    ++seen.calls;
    EXPECT_TRUE(seen.arithmetic.holds());
    return 0;
  };
  const Values u(tile_, zero);
  succeeds(halolab_solver_destroy(solver_));
  succeeds(halolab_solver_create(input_, &solver_));
  succeeds(halolab_set_interrupt(solver_, look, &caller));
  succeeds(halolab_solve(solver_, &f.array, nullptr, &u.array));
  EXPECT_TRUE(caller.arithmetic.holds());
  EXPECT_GT(caller.calls, 1);
  EXPECT_TRUE(u.cells == usual.cells);
}

TEST_F(CInterface, EvaluatesExpressionsWithItsConstantsAndData) {
  const char* const ends[]{"0", "37 * pi"};
  const Values rock(tile_, conductivity);
  succeeds(halolab_set_texts(input_, "grid.x", ends, 2));
  succeeds(halolab_set_number(input_, "constants.gain", 3));
  succeeds(halolab_set_array(input_, "data.rock", &rock.array));
  succeeds(halolab_solver_create(input_, &solver_));
  const Values values(tile_, zero, 2);
  is_refused(halolab_evaluate(solver_, "gain * rick", &values.array), "rick");
  succeeds(halolab_evaluate(solver_, "gain * rock + x", &values.array));
  for (int i = 0; i < tile_.nx; ++i)
    EXPECT_NEAR(values(i, 1), 3 * rock(i, 1) + (tile_.i + i + 0.5) * std::numbers::pi, 1e-12);
}

TEST_F(CInterface, PutsEachRanksTileAtItsOffset) {
  const int rows = 24 / world().size();
  const int first_row = 24 - rows * (world().rank() + 1);
  const double offset[]{0, static_cast<double>(first_row)};
  succeeds(halolab_set_list(input_, "decomposition.tile_offset", offset, 2));
  succeeds(halolab_solver_create(input_, &solver_));
  succeeds(halolab_solver_tile(solver_, &tile_));
  EXPECT_EQ((std::array{tile_.i, tile_.j, tile_.nx, tile_.ny}),
            (std::array{0, first_row, 37, rows}));

  const halolab_tile haloed{-1, first_row - 1, 39, rows + 2, 0, 0, 1, 1};
  const auto known_in = [&](const Box& box) {
    return Values(haloed, [&](int i, int j) { return box.contains(i, j) ? i + 100.0 * j : -1.0; });
  };
  const Values values = known_in({{0, 37}, {first_row, first_row + rows}});
  halolab_exchange* exchange = nullptr;
  succeeds(halolab_exchange_create(input_, &exchange));
  succeeds(halolab_exchange_halos(exchange, &values.array, 1));
  succeeds(halolab_exchange_destroy(exchange));
  EXPECT_EQ(values.cells, known_in({{0, 37}, {0, 24}}).cells);

  if (world().is_root()) succeeds(halolab_set_number(input_, "decomposition.tile_offset", 0));
  is_refused(halolab_input_tile(input_, &tile_), "tile_offset: must be a list of two");
}

TEST_F(CInterface, ExchangesWithoutTakingArraysToADevice) {
  halolab_exchange* exchange = nullptr;
  succeeds(halolab_exchange_create(input_, &exchange));
  const halolab_tile haloed{tile_.i - 1, tile_.j - 1, tile_.nx + 2, tile_.ny + 2, 0, 0, 1, 1};
  const Values values(haloed, zero);
  succeeds(halolab_exchange_halos(exchange, &values.array, 1));
  {
    const testing::KokkosEvents events;
    succeeds(halolab_exchange_halos(exchange, &values.array, 1));
    EXPECT_THAT(events.copied_from, ::testing::IsEmpty());
    EXPECT_THAT(events.allocated, ::testing::IsEmpty());
  }
  succeeds(halolab_exchange_destroy(exchange));
}

// A solver whose k moves along with the steps.
class CUpdate : public CInterface {
 protected:
  void start(halolab_input* input) {
    const double cells[]{384, 320};
    succeeds(halolab_set_list(input, "grid.cells", cells, 2));
    succeeds(halolab_input_tile(input, &tile_));
    set_k(input, 0);
    succeeds(halolab_solver_create(input, &solver_));
    succeeds(halolab_input_create_alone(&changes_));
  }
  ~CUpdate() override { succeeds(halolab_input_destroy(changes_)); }

  void set_k(halolab_input* input, int step) const {
    const Values k(tile_, [&](int i, int j) {
      return std::hypot(i - 150 - 5 * step, j - 150) < 60 ? 1e-3 : 1.0;
    });
    succeeds(halolab_set_array(input, "equation.coefficient", &k.array));
  }
  int update(int step) const {
    set_k(changes_, step);
    return halolab_solver_update(solver_, changes_);
  }
  std::vector<double> answer_of(halolab_solver* solver) const {
    const Values f(tile_, source);
    const Values u(tile_, zero);
    succeeds(halolab_solve(solver, &f.array, nullptr, &u.array));
    return u.cells;
  }

  halolab_input* changes_ = nullptr;
};

TEST_F(CUpdate, TakesNoLargeArrayFromTheSecondOn) {
  start(input_);
  succeeds(update(1));
  for (const int step : {2, 3}) {
    const testing::KokkosEvents events;
    succeeds(update(step));
    EXPECT_LT(testing::KokkosEvents::total(events.allocated), 8 * tile_.nx * tile_.ny)
        << ::testing::PrintToString(events.allocated);
  }
  set_k(input_, 3);
  halolab_solver* fresh = nullptr;
  succeeds(halolab_solver_create(input_, &fresh));
  EXPECT_TRUE(answer_of(solver_) == answer_of(fresh));
  succeeds(halolab_solver_destroy(fresh));
}

TEST_F(CUpdate, ThatRunsOutOfMemoryLeavesTheKeys) {
  halolab_input* alone = nullptr;
  succeeds(halolab_input_create_alone(&alone));
  start(alone);
  const std::vector<double> before = answer_of(solver_);
  {
    testing::KokkosEvents events;
    events.fail_after = "halolab::field::coupling";
    EXPECT_EQ(update(1), HALOLAB_FAILURE);
  }
  EXPECT_TRUE(answer_of(solver_) == before);
  succeeds(halolab_input_destroy(alone));
}

TEST_F(CInterface, ExchangesAHaloForEachDirectionAndNarrowerArrays) {
  const double widths[]{3, 1};
  succeeds(halolab_set_list(input_, "decomposition.halo", widths, 2));
  succeeds(halolab_set_text(input_, "exchange.corners", "phases"));
  is_refused(halolab_solver_create(input_, &solver_),
             "decomposition.halo: a solve takes one width");
  halolab_exchange* exchange = nullptr;
  succeeds(halolab_exchange_create(input_, &exchange));
  const auto known_in = [&](const Box& box, const Halo& halo) {
    const halolab_tile haloed{tile_.i - halo.x,
                              tile_.j - halo.y,
                              tile_.nx + 2 * halo.x,
                              tile_.ny + 2 * halo.y,
                              0,
                              0,
                              1,
                              1};
    return Values(haloed, [&](int i, int j) { return box.contains(i, j) ? i + 100.0 * j : -1.0; });
  };
  const Box own{{tile_.i, tile_.i + tile_.nx}, {tile_.j, tile_.j + tile_.ny}};
  const Values wide = known_in(own, {3, 1});
  const Values narrow = known_in(own, {1, 0});
  const Values too_wide = known_in(own, {3, 2});
  const halolab_array arrays[]{wide.array, narrow.array, too_wide.array};
  is_refused(halolab_exchange_halos(exchange, arrays, 3), "array 3 of the exchange");
  succeeds(halolab_exchange_halos(exchange, arrays, 2));
  succeeds(halolab_exchange_destroy(exchange));
  EXPECT_EQ(wide.cells, known_in({{0, 37}, {0, 24}}, {3, 1}).cells);
  EXPECT_EQ(narrow.cells, known_in({{0, 37}, {0, 24}}, {1, 0}).cells);
}

// The left and right halves of one buffer, so that each array's padding is the other's cells.
TEST_F(CInterface, ExchangesArraysThatShareRows) {
  halolab_exchange* exchange = nullptr;
  succeeds(halolab_exchange_create(input_, &exchange));
  const Box grid{{0, 37}, {0, 24}};
  const Box own{{tile_.i, tile_.i + tile_.nx}, {tile_.j, tile_.j + tile_.ny}};
  const int width = tile_.nx + 2;
  const halolab_tile both{tile_.i - 1, tile_.j - 1, 2 * width, tile_.ny + 2, 0, 0, 1, 1};
  const auto known_in = [&](const Box& box) {
    return Values(both, [&](int i, int j) {
      const int half = (i - both.i) / width;
      return box.contains(i - half * width, j) ? i - half * width + 100.0 * j + half / 2.0 : -1.0;
    });
  };
  Values values = known_in(own);
  halolab_array arrays[]{values.array, values.array};
  arrays[0].nx = arrays[1].nx = width;
  arrays[1].data = &values.cells[width];

  is_refused(halolab_exchange_finish(exchange), "no halo exchange was started");
  is_refused(halolab_exchange_halos(exchange, &values.array, 1), "array 1 of the exchange");
  succeeds(halolab_exchange_start(exchange, arrays, 2));
  world().poll_until([&] {
    int arrived = 1;
    succeeds(halolab_exchange_progress(exchange, &arrived));
    return arrived != 0;
  });
  succeeds(halolab_exchange_finish(exchange));
  EXPECT_EQ(values.cells, known_in(grid).cells);
  succeeds(halolab_exchange_destroy(exchange));
}

}  // namespace
}  // namespace halolab
