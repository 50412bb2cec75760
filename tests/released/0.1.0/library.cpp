// Every name that release 0.1.0 promised to keep. It exits 0 if they all still mean the same.
#include <cmath>
#include <cstdio>
#include <halolab/halolab.hpp>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

namespace {

using halolab::Array;
using halolab::Side;

static_assert(std::is_same_v<Array, Kokkos::View<double**, Kokkos::LayoutRight>>);
static_assert(std::is_base_of_v<std::runtime_error, halolab::Error>);

int failures = 0;

void expect(bool right, const char* what) {
  if (!right) std::printf("wrong: %s\n", what);
  failures += right ? 0 : 1;
}

// Of the array's first row and column, halo included.
double corner_of(const Array& array) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, array)(0, 0);
}

void use_domain(MPI_Comm comm, int ranks) {
  const halolab::Axis axis{.cells = 4 * ranks, .lower = -1.0, .upper = ranks - 1.0};
  expect(axis.spacing() == 0.25 && axis.centre(0) == -0.875 && axis.edge(1) == -0.75, "Axis");
  const halolab::Grid grid{.x = axis, .y = {6, 0.0, 1.0}};
  const halolab::TileWidths widths{.x = std::vector<int>(ranks, 4), .y = {6}};
  const halolab::Domain domain(comm, grid, halolab::Boundaries{}, widths);
  const halolab::Domain copy = domain;  // NOLINT(performance-unnecessary-copy-initialization)
  expect(copy.grid().x.cells == axis.cells && copy.grid().y.upper == 1.0, "grid()");

  const halolab::Box tile = domain.tile();
  const halolab::Range rows{.begin = tile.y.begin, .end = tile.y.end};
  expect(rows.size() == 6 && rows.contains(5) && tile.x.size() == 4, "Range");
  expect(halolab::Box{tile.x, rows}.contains(tile.x.begin, 0), "Box");
  expect(domain.make_array().extent(1) == 4 && domain.make_array(2).extent(0) == 10, "make_array");

  try {
    const halolab::Domain empty(comm, {{0, 0.0, 1.0}, axis});
    expect(false, "a bad argument throws");
  } catch (const halolab::Error& error) {
    expect(error.fault() == halolab::Fault::input && error.fault() != halolab::Fault::system,
           "fault()");
  }
}

void use_exchange(MPI_Comm comm) {
  halolab::Boundaries sides;
  for (const Side side : {Side::left, Side::right, Side::bottom, Side::top}) {
    sides[side] = halolab::Boundary{.type = halolab::BoundaryType::periodic, .alpha = 0.0};
  }
  const halolab::Domain domain(comm, {{8, 0.0, 1.0}, {8, 0.0, 1.0}}, sides);
  const Array memory = domain.make_array(1);
  const Array wrapped(memory.data(), memory.extent(0), memory.extent(1));
  const auto inside = Kokkos::subview(wrapped, std::pair{1, wrapped.extent_int(0) - 1},
                                      std::pair{1, wrapped.extent_int(1) - 1});
  double value = 0.0;
  // One rank sends nothing, so the modes that need buffering are safe on it.
  using halolab::Mode;
  const bool alone = domain.tile().x.size() * domain.tile().y.size() == 64;
  for (const Mode mode :
       {Mode::blocking, Mode::ssend, Mode::chain, Mode::even_odd, Mode::sendrecv, Mode::irecv_send,
        Mode::nonblocking, Mode::overlap, Mode::persistent, Mode::neighbor, Mode::rma}) {
    if (!alone && (mode == Mode::blocking || mode == Mode::ssend || mode == Mode::chain)) continue;
    Kokkos::deep_copy(inside, ++value);
    halolab::HaloExchange(domain, 1, mode).exchange(wrapped);
    expect(corner_of(wrapped) == value, "exchange()");
  }
  halolab::HaloExchange halos(domain);
  Kokkos::deep_copy(inside, -1.0);
  halos.start(wrapped);
  halos.finish();
  expect(corner_of(wrapped) == -1.0, "start() and finish()");
}

// With k = 2, u = x satisfies u = 0 on the left and k du/dn + 3 u = 5 on the right.
void use_solver(MPI_Comm comm) {
  using halolab::BoundaryType;
  using halolab::Method;
  using halolab::Preconditioner;
  using halolab::Status;
  halolab::Boundaries sides;
  sides[Side::left].type = BoundaryType::dirichlet;
  sides[Side::right] = {BoundaryType::robin, 3.0};
  sides[Side::bottom] = sides[Side::top] = {BoundaryType::neumann};
  const halolab::Domain domain(comm, {{8, 0.0, 1.0}, {8, 0.0, 1.0}}, sides);
  halolab::WallValues walls;
  walls[Side::right] = std::vector<double>(domain.tile().y.size(), 5.0);
  const Array f = domain.make_array();
  const Array k = domain.make_array();
  Kokkos::deep_copy(k, 2.0);

  for (const Method method :
       {Method::automatic, Method::jacobi, Method::sor, Method::multigrid, Method::cg}) {
    for (const Preconditioner preconditioner : {Preconditioner::multigrid, Preconditioner::none}) {
      const halolab::SolverOptions options{.method = method,
                                           .preconditioner = preconditioner,
                                           .tolerance = 1e-10,
                                           .absolute_tolerance = 0.0,
                                           .max_iterations = 100'000,
                                           .check_every = 2,
                                           .omega = 1.0};
      halolab::Solver solver = preconditioner == Preconditioner::none
                                   ? halolab::Solver(domain, k, options)
                                   : halolab::Solver(domain, 2.0, options);
      const Array u = domain.make_array();
      const halolab::Outcome outcome = solver.solve(f, u, walls);
      const halolab::Check last = outcome.history.back();
      expect(outcome.solved() && outcome.status == Status::converged, "solved()");
      expect(last.iteration == outcome.iterations && last.residual <= 1e-10 * outcome.scale &&
                 last.i < 8 && last.j < 8 && outcome.mean_removed == 0,
             "Outcome");
      expect(std::abs(corner_of(u) - domain.grid().x.centre(domain.tile().x.begin)) < 1e-7, "u");
    }
  }
  expect(halolab::Solver(domain).solve(f, domain.make_array()).iterations == 0, "the defaults");
  expect(name(Status::roundoff) == "roundoff" && name(Status::completed) == "completed" &&
             halolab::name(Status::not_converged) == "not-converged" &&
             name(Status::diverged) == "diverged",
         "name()");
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  use_domain(MPI_COMM_WORLD, ranks);
  use_exchange(MPI_COMM_WORLD);
  use_exchange(MPI_COMM_SELF);
  use_solver(MPI_COMM_WORLD);
  Kokkos::finalize();
  MPI_Finalize();
  return failures == 0 ? 0 : 1;
}
