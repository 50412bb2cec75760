#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "halolab/halolab.hpp"
#include "halolab/mesh/along.hpp"
#include "support/random.hpp"

// Small problems that every language can state, many of them with a fault.
namespace halolab::testing {

// A number, or a field with another value in a patch.
struct Patched {
  double elsewhere = 0.0;
  std::optional<Box> patch{};
  double inside = 0.0;

  std::vector<double> on(const Box& box) const {
    std::vector<double> values;
    for (int j = box.y.begin; j < box.y.end; ++j) {
      for (int i = box.x.begin; i < box.x.end; ++i)
        values.push_back(patch && patch->contains(i, j) ? inside : elsewhere);
    }
    return values;
  }
};

// The number of the shape that holds each cell of the box, from 1, or 0.
inline std::vector<double> numbers_on(const Box& box, const std::vector<Box>& shapes) {
  std::vector<double> numbers(box.cells());
  for (std::size_t n = 0; n < shapes.size(); ++n) {
    const std::vector<double> one = Patched{0, shapes[n], static_cast<double>(n + 1)}.on(box);
    for (std::size_t cell = 0; cell < one.size(); ++cell) numbers[cell] += one[cell];
  }
  return numbers;
}

struct RandomWall {
  BoundaryType type = BoundaryType::dirichlet;
  Patched alpha{};
  Patched value{};
};

struct RandomProblem {
  static constexpr double on_parts = 3.0;

  Grid grid{{12, 0, 12}, {9, 0, 9}};
  Coordinates geometry = Coordinates::planar;
  double radius = 1.0;
  Patched k{1};
  std::optional<Patched> k_y{};
  PerDirection<std::optional<Patched>> k_on_faces{};
  Patched c{};
  Patched f{1};
  Patched guess{};
  PerEdge<RandomWall> walls{};
  std::vector<Box> parts{};  // of the top
  std::vector<Box> regions{};
  double held = 2.0;
  HeldAt held_at = HeldAt::faces;
  std::vector<PointSource> points{};
  std::vector<int> x_cells{};
  Mode mode = Mode::nonblocking;
  SolverOptions options{.max_iterations = 12};
};

inline RandomProblem random_problem(Random& random) {
  const auto one_in = [&](int count) { return random.between(1, count) == 1; };
  const auto wrong = [&] { return random.one_of(std::vector<double>{NAN, INFINITY, -1}); };
  const auto usually = [&](double good) { return one_in(40) ? wrong() : good; };
  // Wrong values fall into the hole or the region often enough to be excused.
  const Box hole{{0, 4}, {0, 3}};
  const Box region{{8, 12}, {6, 9}};
  const Box open{{5, 7}, {0, 9}};
  const Box nowhere{{20, 21}, {20, 21}};
  const auto values = [&](double usual) -> Patched {
    if (random.coin()) return {usually(usual)};
    return {usual, random.one_of(std::vector{hole, region, open}), one_in(4) ? wrong() : 5.0};
  };

  RandomProblem problem{.c = random.coin() ? values(0.5) : Patched{}, .f = values(1)};
  problem.k = one_in(3) ? Patched{2, hole, 0} : values(2);
  if (one_in(3)) problem.k_y = values(random.between(0, 3));
  if (one_in(3)) problem.guess = values(0.25);
  if (one_in(5)) problem.geometry = Coordinates::axisymmetric;
  for (const Side side : edges) {
    RandomWall& wall = problem.walls[side];
    if (random.coin()) continue;
    wall.type = static_cast<BoundaryType>(random.between(0, 2));
    if (wall.type == BoundaryType::robin) wall.alpha = values(1.5);
    if (random.coin()) wall.value = values(4);
  }
  for (const Side side : {Side::left, Side::bottom}) {
    if (!one_in(6)) continue;
    problem.walls[side] = {BoundaryType::periodic, {}, {one_in(8) ? 1.0 : 0.0}};
    if (!one_in(8)) problem.walls[opposite(side)] = {BoundaryType::periodic};
  }
  if (one_in(5)) problem.parts = {{{1, 3}, {8, 9}}, {{6, 10}, {8, 9}}};
  if (random.coin()) problem.regions = {{{2, 4}, {5, 7}}, region};
  if (one_in(24)) problem.regions = {nowhere};
  problem.held = usually(2);
  if (one_in(3)) problem.held_at = HeldAt::centres;
  if (one_in(4)) problem.points = {{random.real(0, 13), random.real(0, 9), usually(2)}};
  if (one_in(6))
    problem.x_cells = random.one_of(std::vector<std::vector<int>>{{12}, {3, 4, 5}, {11}});
  problem.mode = random.one_of(std::vector{Mode::nonblocking, Mode::overlap, Mode::sendrecv});
  if (one_in(3)) problem.options.method = static_cast<Method>(random.between(1, 5));
  problem.options.tolerance = usually(1e-6);
  return problem;
}

// Its edges are exact in binary, so that an expression finds the same cells as an index does.
inline Axis graded(Random& random, const Axis& even) {
  std::vector<double> positions{even.lower};
  for (int n = 1; n < even.cells; ++n)
    positions.push_back(even.within(n, random.between(-3, 3) / 8.0));
  positions.push_back(even.upper);
  Axis axis = Axis::between(positions);
  if (!axis.is_graded()) return axis;
  const int fault = random.between(1, 30);
  if (fault == 1) std::swap(axis.edges[2], axis.edges[3]);
  if (fault == 2) axis.edges.push_back(axis.upper + 1);
  return axis;
}

// On graded cells or a sphere, and perhaps with k on the faces in place of the cells'.
inline RandomProblem with_metric(Random& random, RandomProblem problem) {
  const auto one_in = [&](int count) { return random.between(1, count) == 1; };
  if (one_in(3)) {
    problem.geometry = Coordinates::spherical;
    problem.radius = one_in(20) ? -1 : 2;
    problem.grid.x.upper = random.one_of(std::vector<double>{12, 96, 360, 360, 360, 372});
    // C++ cannot tell two such walls from the default, and refuses them.
    const auto is_default = [&](Side side) { return problem.walls[side].type == Boundary{}.type; };
    if (problem.grid.x.upper == 360 && is_default(Side::left) && is_default(Side::right))
      problem.walls[Side::right].type = BoundaryType::neumann;
    problem.grid.y = random.one_of(std::vector<Axis>{{9, -90, 90}, {9, -18, 90}, {9, 0, 72}});
    if (one_in(20)) problem.grid.y.upper += 27;
    for (const Side side : {Side::bottom, Side::top}) {
      if (!one_in(6)) problem.walls[side] = {};
    }
  }
  if (one_in(40)) problem.radius = 3;
  for (const Along along : both_directions) {
    Axis& axis = component(problem.grid, along);
    if (random.coin()) axis = graded(random, axis);
    if (!one_in(3)) continue;
    // The first patch has a face that a periodic grid also has at its other end.
    const Box patch = random.one_of(std::vector<Box>{{{0, 4}, {0, 3}}, {{5, 7}, {2, 8}}});
    const double inside = random.one_of(std::vector<double>{0, 0, 0.01, 5, 5, 5, 5, -1, NAN});
    component(problem.k_on_faces, along) = one_in(4) ? Patched{3} : Patched{3, patch, inside};
    if (one_in(10)) continue;
    if (along == Along::x) problem.k = {1};
    if (along == Along::y) problem.k_y.reset();
  }
  return problem;
}

// Its arrays then vary one way only, so that it is separable unless a side or a k of 0 forbids it.
inline RandomProblem in_layers(Random& random, RandomProblem problem) {
  const Box layer = random.coin() ? Box{{5, 7}, {0, 9}} : Box{{0, 12}, {2, 5}};
  for (Patched* term : {&problem.k, &problem.c, problem.k_y ? &*problem.k_y : &problem.k}) {
    if (term->patch) term->patch = layer;
  }
  problem.regions.clear();
  problem.parts.clear();
  problem.options.method = random.between(0, 2) == 0 ? Method::automatic : Method::direct;
  return problem;
}

}  // namespace halolab::testing
