#pragma once

// The public interface: halo exchanges and Poisson solves inside another program.
// The caller initialises MPI and Kokkos, and destroys these objects before finalising either.
// Constructors, destructors, exchanges and solves are collective. Bad arguments throw an Error.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <array>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/exchange/any_array.hpp"
#include "halolab/exchange/options.hpp"
#include "halolab/mesh/grid.hpp"
#include "halolab/solver/model/boundary.hpp"
#include "halolab/solver/model/options.hpp"
#include "halolab/solver/model/outcome.hpp"
#include "halolab/solver/model/terms.hpp"

namespace halolab {

// One rank's tile with some halo h: extents (rows + 2 h.y, columns + 2 h.x), x fastest.
using Array = Kokkos::View<double**, Kokkos::LayoutRight>;

// The caller's own tiles. What they leave open is chosen for the least halo traffic.
struct TileWidths {
  // The cells in each column and each row of tiles. Unless the communicator is Cartesian or there
  // is a tile_offset, rank = columns * row + column.
  std::vector<int> x{};
  std::vector<int> y{};
  // The cells before this rank's tile, along x and along y. It needs no widths.
  std::optional<std::array<int, 2>> tile_offset{};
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
  Array make_array(const Halo& halo = 0) const;

 private:
  friend class HaloExchange;
  friend class Solver;
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

template <class T>
concept KokkosView = Kokkos::is_view<T>::value;

// Fills the halos of arrays, corners and periodic sides included. Cells beyond walls are untouched.
// An array's halo may be narrower than the exchange's.
class HaloExchange {
 public:
  explicit HaloExchange(const Domain& domain, const Halo& halo = 1, Mode mode = Mode::overlap,
                        Corners corners = Corners::automatic);
  HaloExchange(HaloExchange&&) noexcept;
  HaloExchange& operator=(HaloExchange&&) noexcept;
  ~HaloExchange();

  // Any number of views, of any types, in one message a neighbour. See AnyArray::of.
  template <KokkosView... Views>
  void exchange(const Views&... views) {
    exchange(std::array<AnyArray, sizeof...(views)>{AnyArray::borrowed(views)...});
  }
  void exchange(std::span<const AnyArray> arrays);

  // The same in two steps. Between them the tiles may be read, and nothing else of the arrays used.
  template <KokkosView... Views>
  void start(const Views&... views) {
    start(std::array<AnyArray, sizeof...(views)>{AnyArray::of(views, pool())...});
  }
  void start(std::span<const AnyArray> arrays);
  // Lets MPI work, which it does only inside its calls. True once `finish` would not wait.
  bool progress();
  void finish();

 private:
  // For the copies of views that keep their cells alive, so that a steady exchange allocates
  // nothing.
  std::pmr::polymorphic_allocator<std::byte> pool() const;

  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// A number, or an array with a value for each cell.
class CellValues {
 public:
  CellValues(double number = 0.0) : number_(number) {}   // NOLINT(google-explicit-constructor)
  CellValues(Array array) : array_(std::move(array)) {}  // NOLINT(google-explicit-constructor)

  double number() const { return number_; }
  const std::optional<Array>& array() const { return array_; }

 private:
  double number_ = 0.0;
  std::optional<Array> array_;
};

// The left-hand side of -div(K grad u) + c u = f, with the names of an input file.
struct Model {
  CellValues coefficient = 1.0;
  std::optional<CellValues> coefficient_y{};
  CellValues reaction = 0.0;
  FaceMean face_mean = FaceMean::harmonic;
  Coordinates geometry = Coordinates::planar;
  // The number of the region that holds each cell's u, from 1, or 0 in a free cell.
  std::optional<Array> regions{};
  // In place of the domain's boundary on that side: one for each face of this rank's tile.
  PerEdge<std::vector<WallFace>> wall_faces{};
  // Of region n at n - 1. Regions beyond its end are held at their faces.
  std::vector<HeldAt> held_at{};
  RemoveMean remove_mean = RemoveMean::automatic;
  double radius = 1.0;  // of a sphere
  // k on the faces, in place of the cells' means. An array has the extents of those in Fluxes.
  std::optional<CellValues> face_coefficient_x{};
  std::optional<CellValues> face_coefficient_y{};
};

// -K grad u on the faces of this rank's tile: extents (rows, columns + 1) and (rows + 1, columns).
struct Fluxes {
  Array x;
  Array y;
};

// Set up once, then solve for any number of sources.
class Solver {
 public:
  explicit Solver(const Domain& domain, double k = 1.0, const SolverOptions& options = {});
  Solver(const Domain& domain, const Array& k, const SolverOptions& options = {});
  Solver(const Domain& domain, const Model& model, const SolverOptions& options = {},
         Mode mode = Mode::nonblocking, Corners corners = Corners::automatic);
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  // Sets up again, in the memory that it has. If that throws, the solver keeps its old model.
  void update(const Model& model);

  // `u` brings the guess and takes the answer. `f`, and the halos of both, are left as they are.
  // In a hole the answer is NaN. Values must be finite wherever they are used, and `held` is used
  // in the regions alone.
  [[nodiscard]] Outcome solve(const Array& f, const Array& u, const WallValues& walls = {},
                              const CellValues& held = {},
                              const std::vector<PointSource>& points = {});

  // Of the last solve.
  Flows flows() const;
  Fluxes fluxes() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace halolab
