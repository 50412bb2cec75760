#include <numbers>
#include <numeric>

#include "bindings/c_interface.hpp"
#include "halolab/halolab.hpp"
#include "support/odd_arithmetic.hpp"

namespace halolab::testing {
namespace {

using ::testing::HasSubstr;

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
    OddArithmetic arithmetic{FE_DOWNWARD};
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

}  // namespace
}  // namespace halolab::testing
