#include "job/about.hpp"

#include <H5public.h>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <mpi.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <Kokkos_Macros.hpp>
#include <algorithm>
#include <array>
#include <ctime>
#include <fstream>
#include <map>
#include <thread>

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

// Launchers pass keys and addresses to their ranks under the same prefixes.
bool steers_a_library(std::string_view name) {
  constexpr std::array prefixes{"MPIR_CVAR_", "MPICH_",    "HYDRA_",    "I_MPI_", "MV2_",
                                "OMPI_MCA_",  "PRTE_MCA_", "PMIX_MCA_", "UCX_",   "FI_",
                                "OMP_",       "GOMP_",     "KMP_",      "KOKKOS_"};
  constexpr std::array private_words{
      "KEY", "TOKEN", "SECRET", "PASSWORD", "precondition_transports", "_uri"};
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](auto prefix) { return name.starts_with(prefix); }) &&
         std::none_of(private_words.begin(), private_words.end(),
                      [&](auto word) { return name.find(word) != std::string_view::npos; });
}

Json environment_json() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    const std::string_view name = text.substr(0, text.find('='));
    if (name != text && steers_a_library(name))
      variables.emplace(name, text.substr(name.size() + 1));
  }
  return variables;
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

Json surroundings(const std::vector<std::string>& command_line) {
  const std::string_view commit = commit_built();
  return {{"date", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
          {"command_line", command_line},
          {"environment", environment_json()},
          {"machine", machine_json()},
          {"build",
           {{"compiler", HALOLAB_COMPILER},
            {"flags", HALOLAB_COMPILE_FLAGS},
            {"kokkos_backends", kokkos_backends()}}},
          {"versions",
           {{"halolab", HALOLAB_VERSION},
            {"commit", commit.empty() ? Json() : Json(commit)},
            {"mpi", mpi_version()},
            {"kokkos", kokkos_version()},
            {"hdf5", hdf5_version()}}}};
}

}  // namespace halolab::app
