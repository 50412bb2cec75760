#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "halolab/halolab.hpp"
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
  Patched k{1};
  std::optional<Patched> k_y{};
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
