#pragma once

#include <functional>
#include <memory>
#include <string>

#include "halolab/solver/solver.hpp"
#include "support/random.hpp"

namespace halolab::testing {

using Formula = std::function<double(double x, double y)>;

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

  double k_at(int i, int j) const;
  // At the face of this edge beside cell (i, j).
  double wall_value(Side edge, int i, int j) const;
  std::string description() const;
};

// Any size in the range, any mix of boundaries, and wall values on all of them.
Case random_case(Random& random, int fewest_cells, int most_cells);
Boundaries random_boundaries(Random& random);
// Rough, and the same for the same arguments: between 0 and 1.
double noise(double x, double y);

// One tile, unless `ranks` says otherwise.
Distribution plain_distribution(const Case& problem, int ranks = 1);
// Any tiles, halo, safe mode and packing.
Distribution random_distribution(Random& random, const Case& problem, int ranks);

Field field_of(const Formula& formula, const Grid& grid, const Box& tile, int halo);

// A case with its solver.
struct Prepared {
  Prepared(const mpi::Communicator& comm, const Case& problem, const Distribution& distribution);
  Outcome solve(const Observer& observer = {}) { return solver->solve(walls, guess, observer); }

  WallValues walls;
  Guess guess;
  std::unique_ptr<PoissonSolver> solver;
};

}  // namespace halolab::testing
