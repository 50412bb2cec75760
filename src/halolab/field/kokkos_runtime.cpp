#include "halolab/field/kokkos_runtime.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace halolab {
namespace {

constexpr std::string_view threads_flag = "--kokkos-num-threads";
constexpr std::string_view old_threads_flag = "--kokkos-threads";  // before Kokkos 3.7

bool has_flag(const std::vector<std::string>& flags, std::string_view start) {
  return std::any_of(flags.begin(), flags.end(),
                     [&](const std::string& flag) { return flag.starts_with(start); });
}

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

void share_cores(const mpi::Node& node, std::vector<std::string>& flags) {
  if (has_flag(flags, threads_flag) || has_flag(flags, old_threads_flag)) return;
  if (is_set("OMP_NUM_THREADS") || is_set("KOKKOS_NUM_THREADS")) return;
  // With OMP_PLACES, OpenMP has already pinned this thread, and hidden the rank's other cores.
  if (is_set("OMP_PLACES") || is_set("OMP_PROC_BIND")) return;
  const int allowed = static_cast<int>(mpi::allowed_cpus().size());
  const int threads = std::clamp(node.cpus / node.ranks, 1, allowed);
  flags.push_back(std::string(threads_flag) + "=" + std::to_string(threads));
}

// The count is zero or less without a GPU back end.
int visible_devices() {
#if KOKKOS_VERSION >= 40300
  return Kokkos::num_devices();
#elif defined(KOKKOS_ENABLE_CUDA)
  return static_cast<int>(Kokkos::Cuda::detect_device_count());
#else
  return 0;
#endif
}

void share_devices(const mpi::Node& node, std::vector<std::string>& flags) {
  if (has_flag(flags, "--kokkos-device") || has_flag(flags, "--kokkos-map-device")) return;
  if (is_set("KOKKOS_DEVICE_ID") || is_set("KOKKOS_MAP_DEVICE_ID_BY")) return;
  const int devices = visible_devices();
  if (devices > 0) flags.push_back("--kokkos-device-id=" + std::to_string(node.rank % devices));
}

}  // namespace

KokkosRuntime::KokkosRuntime(const mpi::Communicator& comm, std::vector<std::string> flags) {
  // Kokkos has every rank repeat its advice on binding. Rank 0 may, to someone who sets its flags.
  if (flags.empty() || !comm.is_root()) flags.emplace_back("--kokkos-disable-warnings");
  share_cores(comm.node(), flags);
  share_devices(comm.node(), flags);

  std::string program = "halolab";
  std::vector<char*> arguments{program.data()};
  for (std::string& flag : flags) {
    if (KOKKOS_VERSION < 30700 && flag.starts_with(threads_flag)) {
      flag.replace(0, threads_flag.size(), old_threads_flag);
    }
    arguments.push_back(flag.data());
  }
  int count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);
  Kokkos::initialize(count, arguments.data());
}

KokkosRuntime::~KokkosRuntime() {
  if (Kokkos::is_initialized()) Kokkos::finalize();
}

}  // namespace halolab
