#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "halolab/halolab.hpp"
#include "support/arrays.hpp"
#include "support/odd_arithmetic.hpp"
#include "support/world.hpp"

namespace halolab {
namespace {

using std::numbers::pi;
using testing::array_of;
using testing::cells_that_differ;
using testing::ValueAt;
using testing::world;

Boundaries channel() {
  Boundaries sides;
  sides[Side::left] = sides[Side::right] = {BoundaryType::periodic};
  return sides;
}

TEST(Library, ExchangesTheHalosOfTheCallersArray) {
  const Domain domain(world().get(), {{23}, {9}}, channel());
  const auto label = [](int i, int j) { return j < 0 || j >= 9 ? -1.0 : wrapped(i, 23) + 100 * j; };
  for (const Mode mode :
       {Mode::overlap, Mode::persistent, Mode::neighbor, Mode::rma, Mode::shared}) {
    for (const int halo : {1, 3}) {
      const Array array = array_of(domain, halo, [&](int i, int j) {
        return domain.tile().contains(i, j) ? label(i, j) : -1.0;
      });
      HaloExchange(domain, halo, mode).exchange(array);
      EXPECT_EQ(cells_that_differ(array, array_of(domain, halo, label), 0), 0) << name(mode);
    }
  }
}

// The grid is large enough for Kokkos's threads, and the answer small enough to be subnormal.
void expect_same_bits_in_any_arithmetic(const ValueAt& coefficient) {
  const Domain domain(world().get(), {{231, 0, 0.7}, {150}});
  const Array k = array_of(domain, 0, coefficient);
  const Array f = array_of(domain, 0, [](int i, int j) { return 1e-305 * (i - 0.3 * j); });
  const auto answer = [&] {
    Solver solver(domain, k, {.tolerance = 0, .max_iterations = 3});
    const Array u = domain.make_array();
    EXPECT_EQ(solver.solve(f, u).iterations, 3);
    return std::tuple(u, solver.fluxes().x, solver.flows().outflow[Side::top]);
  };
  const auto [u, flux, outflow] = answer();
  for (const int rounding : {FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST}) {
    std::optional<testing::OddArithmetic> odd(rounding);
    const auto [odd_u, odd_flux, odd_outflow] = answer();
    EXPECT_THROW(Solver(domain, -1.0), Error);
    EXPECT_TRUE(odd->holds());
    odd.reset();
    EXPECT_EQ(cells_that_differ(odd_u, u, 0) + cells_that_differ(odd_flux, flux, 0), 0);
    EXPECT_EQ(odd_outflow, outflow);
  }
}

// Layers go to the direct solver, if there is one.
TEST(Library, GivesTheSameBitsWhateverTheCallersArithmetic) {
  expect_same_bits_in_any_arithmetic([](int i, int j) { return 1.1 + (i * j) % 7; });
  expect_same_bits_in_any_arithmetic([](int, int j) { return 1.1 + j % 7; });
}

TEST(Library, KeepsTheLastFluxesWhenItRefusesAnArray) {
  const Domain domain(world().get(), {{23}, {9}});
  Solver solver(domain);
  const Array f = array_of(domain, 0, [](int i, int j) { return i - j; });
  EXPECT_TRUE(solver.solve(f, domain.make_array()).solved());
  const Array before = solver.fluxes().y;
  EXPECT_THROW(std::ignore = solver.solve(f, Array("misfit", 1, 99)), Error);
  EXPECT_EQ(cells_that_differ(solver.fluxes().y, before, 0), 0);
}

std::vector<std::string> open_regions;
std::set<std::string> region_paths;

TEST(Library, ShowsItsPhasesAndLevelsToKokkosTools) {
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_push_region_callback([](const char* name) {
    open_regions.push_back((open_regions.empty() ? "" : open_regions.back() + '/') + name);
    region_paths.insert(open_regions.back());
  });
  tools::set_pop_region_callback([] { open_regions.pop_back(); });
  const Domain domain(world().get(), {{96}, {80}}, channel());
  const Outcome outcome = Solver(domain, 1.0, {.method = Method::multigrid})
                              .solve(array_of(domain, 0, [](int, int) { return 1.0; }),
                                     array_of(domain, 0, [](int, int) { return 0.0; }));
  EXPECT_TRUE(outcome.solved());
  tools::set_push_region_callback(nullptr);
  tools::set_pop_region_callback(nullptr);
  EXPECT_TRUE(open_regions.empty());
  EXPECT_TRUE(region_paths.contains("halolab::setup"));
  EXPECT_TRUE(region_paths.contains("halolab::solve/halolab::level 0/halolab::exchange"));
  if (world().is_root()) {
    EXPECT_TRUE(region_paths.contains("halolab::solve/halolab::level 2/halolab::down"));
  }
}

int fields_allocated = 0;

TEST(Library, SolvesAgainWithoutAllocatingEvenAfterANotANumber) {
  const Grid grid{{96}, {80}};
  const Domain domain(world().get(), grid, channel());
  const Array k = array_of(domain, 2, [](int, int) { return 2.0; });
  Solver uniform(domain, 2.0, {.method = Method::multigrid});
  Solver varying(domain, k, {.method = Method::cg});
  Solver separable(domain, k);
  // An eigenvector of the discrete operator, so the answer is exact.
  const auto wave = [&](int i, int j) {
    return std::cos(2 * pi * grid.x.centre(i)) * std::sin(pi * grid.y.centre(j));
  };
  const double eigenvalue =
      2 * (std::pow(192 * std::sin(pi / 96), 2) + std::pow(160 * std::sin(pi / 160), 2));
  const Array f = array_of(domain, 0, [&](int i, int j) { return eigenvalue * wave(i, j); });
  const Array broken = array_of(domain, 0, [](int, int) { return std::nan(""); });

  for (Solver* solver : {&uniform, &varying, &separable}) {
    const Array u = domain.make_array();
    const Array huge = array_of(domain, 0, [](int i, int) { return i % 2 == 0 ? 1e308 : -1e308; });
    EXPECT_THROW(std::ignore = solver->solve(broken, u), Error);
    EXPECT_EQ(solver->solve(f, huge).status, Status::diverged);
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](Kokkos_Profiling_SpaceHandle, const char* label, const void*, std::uint64_t) {
          fields_allocated += std::string_view(label).starts_with("halolab") ? 1 : 0;
        });
    const Outcome outcome = solver->solve(f, u);
    EXPECT_EQ(fields_allocated, 0);
    domain.make_array();
    EXPECT_EQ(std::exchange(fields_allocated, 0), 1) << "the count does not work";
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);

    EXPECT_EQ(outcome.status, Status::converged);
    EXPECT_EQ(cells_that_differ(u, array_of(domain, 0, wave), 1e-7), 0);
  }
}

TEST(Library, TakesWallValuesAndTheCallersTiles) {
  TileWidths widths{{8}, std::vector<int>(world().size(), 1)};
  widths.y.back() = 13 - world().size();
  const Domain domain(world().get(), {{8}, {12}}, channel(), widths);
  WallValues walls;
  walls[Side::top].assign(8, 12.0);
  for (const Method method : {Method::automatic, Method::multigrid}) {
    const Array u = domain.make_array();
    Solver solver(domain, 1.0, {.method = method});
    EXPECT_EQ(solver.solve(domain.make_array(), u, walls).status, Status::converged);
    EXPECT_EQ(cells_that_differ(u, array_of(domain, 0, [](int, int j) { return j + 0.5; }), 1e-5),
              0);
  }
}

// The upper half of the grid is all holes, so the lower half is a grid of its own, without flow
// through its top.
TEST(Library, LeavesNanInHolesAndAcceptsItInTheNextGuess) {
  const Domain domain(world().get(), {{16}, {12}}, channel());
  Solver solver(domain, array_of(domain, 0, [](int, int j) { return j < 6 ? 1.0 : 0.0; }));
  const Array f = array_of(domain, 0, [](int, int) { return 2.0; });
  const Array parabola = array_of(domain, 0, [&](int, int j) {
    const Axis& y = domain.grid().y;
    return y.centre(j) * (1 - y.centre(j)) + y.spacing() * y.spacing() / 4;
  });
  const auto holes = domain.tile().within({{0, 16}, {6, 12}}).cells();
  const Array u = domain.make_array();
  for (int solve = 0; solve < 2; ++solve) {
    EXPECT_TRUE(solver.solve(f, u).solved());
    EXPECT_EQ(cells_that_differ(u, u, 0), holes);
    EXPECT_EQ(cells_that_differ(u, parabola, 1e-7), holes);
  }
  const Array outside = array_of(domain, 0, [](int i, int) { return i >= 14 ? NAN : 0.0; });
  EXPECT_THAT([&] { (void)solver.solve(f, outside); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("NaN in cell i = 14, j = 0")));
}

// A region at 3 fills the last quarter, and the left wall is a Robin one of two parts. Between them
// u is a straight line.
TEST(Library, SolvesAModelAndGivesItsFlowsAndFluxes) {
  Boundaries sides;
  sides[Side::bottom] = sides[Side::top] = {BoundaryType::neumann};
  const Domain domain(world().get(), {{16}, {12}}, sides);
  const Box tile = domain.tile();
  Model model{.coefficient = 2, .regions = array_of(domain, 0, [](int i, int) { return i >= 12; })};
  for (int j = tile.y.begin; j < tile.y.end && tile.x.begin == 0; ++j) {
    model.wall_faces[Side::left].push_back({{BoundaryType::robin, 8.0}, j < 3 ? 1 : 2});
  }
  const Array f = domain.make_array();
  const Array u = domain.make_array(1);
  Solver solver(domain, model, {}, Mode::persistent);
  for (const double k : {2.0, 6.0}) {
    ASSERT_TRUE(solver.solve(f, u, {}, 3.0).solved());
    const double flow = 3 / (0.75 / k + 1 / 8.0);
    const Flows flows = solver.flows();
    EXPECT_THAT(flows.regions, ::testing::ElementsAre(::testing::DoubleNear(-flow, 1e-5)));
    EXPECT_THAT(flows.parts,
                ::testing::Pointwise(::testing::DoubleNear(1e-5), {flow / 4, 3 * flow / 4}));
    const auto along_x =
        Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, solver.fluxes().x);
    for (int i = tile.x.begin; i <= tile.x.end; ++i) {
      EXPECT_NEAR(along_x(0, i - tile.x.begin), i <= 12 ? -flow : 0.0, 1e-5);
    }
    model.coefficient = 6;
    solver.update(model);
  }
  EXPECT_THROW(solver.update({.reaction = -1}), Error);
  EXPECT_TRUE(solver.solve(f, u, {}, 3.0).solved());
}

// Each backward Euler step divides the lowest mode by the same factor.
TEST(Library, TakesRegionsWhoseNumbersHaveGaps) {
  const Domain domain(world().get(), {{12}, {12}});
  const Array numbers = array_of(domain, 0, [](int i, int j) { return i == 5 && j == 5 ? 3 : 0; });
  Solver solver(domain, Model{.regions = numbers});
  EXPECT_TRUE(solver.solve(domain.make_array(), domain.make_array(), {}, 1.0).warnings.empty());
  EXPECT_THAT(solver.flows().regions, ::testing::ElementsAre(0, 0, ::testing::Lt(0)));
}

TEST(Library, TakesImplicitHeatSteps) {
  const Domain domain(world().get(), {{32}, {24}}, channel());
  const Axis& y = domain.grid().y;
  constexpr double dt = 0.01;
  const double decay = 1 + dt * std::pow(2 * std::sin(pi * y.spacing() / 2) / y.spacing(), 2);
  const auto mode = [&](double size) {
    return array_of(domain, 0, [&](int, int j) { return size * std::sin(pi * y.centre(j)); });
  };
  for (const Method method : {Method::automatic, Method::multigrid}) {
    Solver solver(domain, Model{.reaction = 1 / dt}, {.method = method});
    const Array u = domain.make_array();
    for (int step = 0; step < 3; ++step) {
      ASSERT_TRUE(solver.solve(mode(std::pow(decay, -step) / dt), u).solved());
      EXPECT_EQ(cells_that_differ(u, mode(std::pow(decay, -step - 1)), 1e-7), 0);
    }
  }
}

TEST(Library, APointOnTheAxisFlowsOutOfTheWholeRevolution) {
  const Domain domain(world().get(), {{16}, {12}});
  for (const Method method : {Method::automatic, Method::cg}) {
    Solver solver(domain, Model{.geometry = Coordinates::axisymmetric}, {.method = method});
    ASSERT_TRUE(
        solver.solve(domain.make_array(), domain.make_array(), {}, {}, {{0.0, 0.5, 4.0}}).solved());
    const auto [axis, mantle, bottom, top] = solver.flows().outflow.values;
    EXPECT_EQ(axis, 0.0);
    EXPECT_NEAR(mantle + 2 * top, 4.0, 1e-5);
    EXPECT_NEAR(bottom, top, 1e-5);
  }
}

void expect_refused(const std::string& words, const std::function<void()>& action) {
  EXPECT_THAT(action, ::testing::ThrowsMessage<Error>(::testing::HasSubstr(words)));
}

TEST(Library, RefusesABadModelOnEveryRank) {
  const Domain domain(world().get(), {{12}, {12}});
  const Array zeros = domain.make_array();
  const auto in_corner = [&](double value) {
    return array_of(domain, 0, [=](int i, int j) { return i + j == 22 ? value : 0.0; });
  };
  expect_refused("reaction: is -1 in cell i = 11, j = 11",
                 [&] { Solver(domain, Model{.reaction = in_corner(-1)}); });
  expect_refused("whole number", [&] { Solver(domain, Model{.regions = in_corner(0.5)}); });
  expect_refused("held: is NaN in cell i = 11, j = 11", [&] {
    (void)Solver(domain, Model{.regions = in_corner(1)}).solve(zeros, zeros, {}, in_corner(NAN));
  });
  expect_refused("regions: is 0", [&] { Solver(domain, Model{.regions = zeros}); });
  expect_refused("one entry for each face", [&] {
    Model model;
    if (world().is_root()) model.wall_faces[Side::left].resize(99);
    Solver(domain, model);
  });
  expect_refused("cannot start at -1", [] {
    Solver(Domain(world().get(), {{12, -1, 1}, {12}}),
           Model{.geometry = Coordinates::axisymmetric});
  });
  expect_refused("point 0: [2, 0] lies outside", [&] {
    (void)Solver(domain).solve(zeros, zeros, {}, {}, {{2, 0, 1}});
  });
  expect_refused("no solve", [&] { Solver(domain).flows(); });
}

TEST(Library, ThrowsOnEveryRankWhateverRankIsWrong) {
  const Domain domain(world().get(), {{12}, {12}});
  const Array good = domain.make_array();
  const Array bad = world().is_root() ? Array("bad", 1, 99) : good;
  expect_refused("f has extents (1, 99)", [&] { (void)Solver(domain).solve(bad, good); });
  expect_refused("coefficient: is -1 in cell i = 11, j = 11", [&] {
    Solver(domain, array_of(domain, 0, [](int i, int j) { return i + j == 22 ? -1.0 : 1.0; }));
  });
  expect_refused("one value for each face", [&] {
    WallValues walls;
    walls[Side::left].assign(99, 1.0);
    (void)Solver(domain).solve(good, good, walls);
  });
  expect_refused("add up", [] { Domain(world().get(), {{12}, {12}}, {}, {{5}, {12}}); });
  expect_refused("widths: 5x1 tiles do not fit", [] {
    Domain(world().get(), {{12}, {12}}, {}, {{2, 2, 2, 2, 4}, {12}});
  });
  expect_refused("boundary.top.alpha: only a side", [] {
    Boundaries sides;
    sides[Side::top] = {BoundaryType::dirichlet, 300};
    Domain(world().get(), {{12}, {12}}, sides);
  });
  expect_refused("MPI_COMM_NULL", [] { Domain(MPI_COMM_NULL, {}); });
  expect_refused("no halo exchange", [&] { HaloExchange(domain).finish(); });
}

}  // namespace
}  // namespace halolab
