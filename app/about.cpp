#include "about.hpp"

#include <H5public.h>
#include <fmt/format.h>
#include <mpi.h>
#include <sys/utsname.h>

#include <Kokkos_Macros.hpp>
#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>
#include <vector>

#include "halolab/build_flags.hpp"
#include "halolab/input/spelling.hpp"

namespace halolab::app {
namespace {

std::string kokkos_version() {
  return fmt::format("{}.{}.{}", KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100,
                     KOKKOS_VERSION % 100);
}

std::vector<std::string> kokkos_backends() {
  return {
#ifdef KOKKOS_ENABLE_CUDA
      "Cuda",
#endif
#ifdef KOKKOS_ENABLE_HIP
      "HIP",
#endif
#ifdef KOKKOS_ENABLE_SYCL
      "SYCL",
#endif
#ifdef KOKKOS_ENABLE_OPENMP
      "OpenMP",
#endif
#ifdef KOKKOS_ENABLE_THREADS
      "Threads",
#endif
#ifdef KOKKOS_ENABLE_SERIAL
      "Serial",
#endif
  };
}

std::string hdf5_version() {
  return fmt::format("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE);
}

Json cpu_model() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("model name")) return trimmed(line.substr(line.find(':') + 1));
  }
  return nullptr;
}

Json machine_json() {
  utsname system{};
  uname(&system);
  return {{"host", std::string(system.nodename)},
          {"system", fmt::format("{} {} {}", +system.sysname, +system.release, +system.machine)},
          {"cpu", cpu_model()},
          {"cpus", std::thread::hardware_concurrency()}};
}

Json slurm_json() {
  const char* const job = std::getenv("SLURM_JOB_ID");
  const char* const nodes = std::getenv("SLURM_JOB_NODELIST");
  if (job == nullptr) return nullptr;
  return {{"job_id", job}, {"nodes", nodes == nullptr ? "" : nodes}};
}

}  // namespace

// The first line, which MPICH pads with tabs.
std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  std::string line(text.data());
  line = line.substr(0, line.find('\n'));
  std::replace(line.begin(), line.end(), '\t', ' ');
  const auto both_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
  line.erase(std::unique(line.begin(), line.end(), both_spaces), line.end());
  return line;
}

std::string version_text() {
  return fmt::format(
      "halolab {}\nMPI       {}\nKokkos    {} ({})\nHDF5      {}\nCompiler  {}\nFlags     {}",
      HALOLAB_VERSION, mpi_version(), kokkos_version(), fmt::join(kokkos_backends(), ", "),
      hdf5_version(), HALOLAB_COMPILER, HALOLAB_COMPILE_FLAGS);
}

Json surroundings() {
  return {{"machine", machine_json()},
          {"build",
           {{"compiler", HALOLAB_COMPILER},
            {"flags", HALOLAB_COMPILE_FLAGS},
            {"kokkos_backends", kokkos_backends()}}},
          {"versions",
           {{"halolab", HALOLAB_VERSION},
            {"mpi", mpi_version()},
            {"kokkos", kokkos_version()},
            {"hdf5", hdf5_version()}}},
          {"slurm", slurm_json()}};
}

}  // namespace halolab::app
