// Prints how many iterations each method takes, or why it is refused.
#include <cstdio>
#include <halolab/halolab.hpp>

void report(const char* name, halolab::Method method) {
  const halolab::Domain domain(MPI_COMM_WORLD, {.x = {128, 0.0, 1.0}, .y = {128, 0.0, 1.0}});
  const halolab::Array source = domain.make_array();
  Kokkos::deep_copy(source, 1.0);
  try {
    halolab::Solver solver(domain, 1.0, {.method = method});
    std::printf("%s: %d\n", name, int(solver.solve(source, domain.make_array()).iterations));
  } catch (const halolab::Error& error) {
    std::printf("%s: %s\n", name, error.what());
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  report("auto", halolab::Method::automatic);
  report("multigrid", halolab::Method::multigrid);
  report("direct", halolab::Method::direct);
  Kokkos::finalize();
  MPI_Finalize();
}
