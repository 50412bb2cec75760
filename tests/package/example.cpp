// A charge circles inside a grounded box, and every time step solves for its potential.
#include <cmath>
#include <cstdio>
#include <halolab/halolab.hpp>

bool simulate(MPI_Comm comm) {
  const halolab::Grid grid{.x = {256, -1.0, 1.0}, .y = {256, -1.0, 1.0}};
  const halolab::Domain domain(comm, grid);
  halolab::Solver solver(domain);
  halolab::HaloExchange halos(domain, 1);
  const halolab::Array charge = domain.make_array();
  const halolab::Array potential = domain.make_array(1);

  const halolab::Box tile = domain.tile();
  const auto on_host = Kokkos::create_mirror_view(charge);
  for (int step = 0; step < 5; ++step) {
    for (int j = 0; j < tile.y.size(); ++j) {
      for (int i = 0; i < tile.x.size(); ++i) {
        const double x = grid.x.centre(tile.x.begin + i) - 0.5 * std::cos(0.01 * step);
        const double y = grid.y.centre(tile.y.begin + j) - 0.5 * std::sin(0.01 * step);
        on_host(j, i) = std::exp(-100 * (x * x + y * y));
      }
    }
    Kokkos::deep_copy(charge, on_host);
    const halolab::Outcome outcome = solver.solve(charge, potential);  // from the last potential
    if (!outcome.solved()) return false;
    halos.exchange(potential);  // ready for a gradient
    if (tile.contains(0, 0)) std::printf("step %d: %d iterations\n", step, int(outcome.iterations));
  }
  return true;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  const bool converged = simulate(MPI_COMM_WORLD);
  Kokkos::finalize();
  MPI_Finalize();
  return converged ? 0 : 1;
}
