#pragma once

#include <functional>
#include <memory>
#include <string>

#include "halolab/solver/solver.hpp"
#include "support/random.hpp"

namespace halolab::testing {

using Formula = std::function<double(double x, double y)>;

inline Formula constant(double value) {
  return [=](double, double) { return value; };
}

// A problem in formulas, which any rank can evaluate anywhere.
struct Case {
  Grid grid;
  Boundaries boundaries{};
  Formula source = [](double, double) { return 1.0; };
  double uniform_k = 1.0;
  Formula k{};
  PerEdge<Formula> walls{};
  Formula initial{};
  SolverOptions options{};
  Formula k_y{};
  double uniform_c = 0.0;
  Formula c{};
  FaceMean face_mean = FaceMean::harmonic;
  Coordinates coordinates = Coordinates::planar;
  Formula region{};  // a number up to `regions`
  int regions = 0;
  Formula held{};
  std::vector<HeldAt> held_at{};     // by default, at the faces
  bool takes_held_on_faces = false;  // as of an expression, and not of an array
  RemoveMean remove_mean = RemoveMean::automatic;
  PerEdge<std::function<WallFace(double x, double y)>> faces{};  // with up to `parts` parts
  int parts = 0;
  std::vector<PointSource> points{};  // at the centres of cells
  double radius = 1.0;
  PerDirection<Formula> k_on_faces{};  // at the centres of faces

  bool varies() const;
  // Both are as far as they are known before the cells are read.
  Outline outline() const;
  MethodSpec method() const { return choose_method(options, outline()); }
  double at(const Formula& formula, int i, int j, double otherwise = 0.0) const;
  // Between the cell's centre and its face on that side.
  double k_at(int i, int j, Side edge = Side::left) const;
  int region_at(int i, int j) const { return static_cast<int>(at(region, i, j)); }
  bool is_held_at_centres(int number) const {
    return number <= std::ssize(held_at) && held_at[number - 1] == HeldAt::centres;
  }
  // What the region's cell (i, j) holds towards one side.
  double held_towards(Side side, int i, int j) const;
  WallFace wall_face(Side edge, int i, int j) const;
  // At the face of this edge beside cell (i, j).
  double wall_value(Side edge, int i, int j) const;
  std::string description() const;
};

// The nearest, if the point lies outside.
int cell_at(const Axis& axis, double at);

// Any size in the range, any mix of boundaries, and wall values on all of them.
Case random_case(Random& random, int fewest_cells, int most_cells);
Boundaries random_boundaries(Random& random);
// Rough, and the same for the same arguments: between 0 and 1.
double noise(double x, double y);

// One tile, unless `ranks` says otherwise.
Distribution plain_distribution(const Case& problem, int ranks = 1);
// Any tiles, halo, safe mode, packing and corners.
Distribution random_distribution(Random& random, const Case& problem, int ranks);

Field field_of(const Formula& formula, const Grid& grid, const Box& tile, int halo);

// A case with its solver.
struct Prepared {
  Prepared(const mpi::Communicator& comm, const Case& problem, const Distribution& distribution);
  Outcome solve(const Observer& observer = {}) { return solver->solve(forcing, guess, observer); }

  Forcing forcing;
  Guess guess;
  std::unique_ptr<PoissonSolver> solver;
};

}  // namespace halolab::testing
