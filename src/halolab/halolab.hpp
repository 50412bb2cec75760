#pragma once

// The public interface: halo exchanges and Poisson solves inside another program.
// The caller initialises MPI and Kokkos, and destroys these objects before finalising either.
// Constructors, destructors, exchanges and solves are collective. Bad arguments throw an Error.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <memory>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/exchange/options.hpp"
#include "halolab/mesh/grid.hpp"
#include "halolab/solver/boundary.hpp"
#include "halolab/solver/options.hpp"
#include "halolab/solver/outcome.hpp"

namespace halolab {

// One rank's tile with a halo of some width h >= 0: extents (rows + 2 h, columns + 2 h), x fastest.
using Array = Kokkos::View<double**, Kokkos::LayoutRight>;

// The cells in each column and each row of tiles: rank = columns * row + column.
// With both empty, the tiles are those with the least halo traffic.
struct TileWidths {
  std::vector<int> x;
  std::vector<int> y;
};

// A grid, shared out among the ranks of a communicator, which is duplicated.
class Domain {
 public:
  Domain(MPI_Comm comm, const Grid& grid, const Boundaries& boundaries = {},
         const TileWidths& widths = {});

  const Grid& grid() const;
  // This rank's cells, by global index.
  Box tile() const;
  // Of this rank's tile, filled with zeros.
  Array make_array(int halo = 0) const;

 private:
  friend class HaloExchange;
  friend class Solver;
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

// Fills the halos of arrays, corners and periodic sides included. Cells beyond walls are untouched.
class HaloExchange {
 public:
  explicit HaloExchange(const Domain& domain, int halo = 1, Mode mode = Mode::overlap);
  HaloExchange(HaloExchange&&) noexcept;
  HaloExchange& operator=(HaloExchange&&) noexcept;
  ~HaloExchange();

  void exchange(const Array& array);
  // The same in two steps. Between them the array's tile may be read, and nothing else of it used.
  void start(const Array& array);
  void finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// Solves -div(k grad u) = f: set up once, then solve for any number of sources.
class Solver {
 public:
  explicit Solver(const Domain& domain, double k = 1.0, const SolverOptions& options = {});
  Solver(const Domain& domain, const Array& k, const SolverOptions& options = {});
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  // `u` brings the guess and takes the answer. `f`, and the halos of both, are left as they are.
  // In a hole, where k = 0, the guess may be NaN, and the answer is.
  [[nodiscard]] Outcome solve(const Array& f, const Array& u, const WallValues& walls = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace halolab
