// What a C++ program would write for the loop of many sources that scripts/benchmark times from
// Python, by multigrid. Usage: solve_loop SOURCES.raw CELLS
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <halolab/halolab.hpp>
#include <string>
#include <vector>

namespace {

void time_solves(const std::filesystem::path& file, int cells) {
  std::vector<double> sources(file_size(file) / sizeof(double));
  std::ifstream(file, std::ios::binary)
      .read(reinterpret_cast<char*>(sources.data()), static_cast<std::streamsize>(file_size(file)));
  const halolab::Domain domain(MPI_COMM_SELF, {{cells}, {cells}});
  const halolab::Array u = domain.make_array();

  const auto start = std::chrono::steady_clock::now();
  halolab::Solver solver(domain, 1.0, {.method = halolab::Method::multigrid});
  double centres = 0;
  for (std::size_t first = 0; first < sources.size(); first += u.size()) {
    Kokkos::deep_copy(u, 0.0);
    if (!solver.solve(halolab::Array(&sources[first], cells, cells), u).solved()) std::abort();
    centres += u(cells / 2, cells / 2);
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("{\"seconds\": %.6e, \"centres\": %.17g}\n", taken.count(), centres);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  MPI_Init(&argc, &argv);
  Kokkos::initialize();
  time_solves(argv[1], std::stoi(argv[2]));
  Kokkos::finalize();
  MPI_Finalize();
}
