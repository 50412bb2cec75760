#include "launcher.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdlib>

namespace halolab::app {
namespace {

struct Launcher {
  const char* size_variable;
  const char* rank_variable;
  const char* advice;
};

// mpiexec may itself run under srun, so Slurm's word counts last. SLURM_NTASKS would mislead: it is
// set for a batch script that runs one process.
constexpr std::array<Launcher, 3> launchers{{
    {"PMI_SIZE", "PMI_RANK", "use the mpiexec of the MPI that halolab --version names"},
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK",
     "this is Open MPI's launcher; use that of the MPI that halolab --version names"},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID",
     "use srun --mpi=pmi2 (for Open MPI, --mpi=pmix), or mpiexec"},
}};

const Launcher* find_launcher() {
  for (const Launcher& launcher : launchers) {
    if (std::getenv(launcher.size_variable) != nullptr) return &launcher;
  }
  return nullptr;
}

long number_in(const char* variable) {
  const char* const text = std::getenv(variable);
  return text == nullptr ? 0 : std::strtol(text, nullptr, 10);
}

}  // namespace

bool launched_first() {
  const Launcher* const launcher = find_launcher();
  return launcher == nullptr || number_in(launcher->rank_variable) == 0;
}

std::optional<std::string> launch_mismatch(int world_size) {
  const Launcher* const launcher = find_launcher();
  if (launcher == nullptr || world_size > 1) return std::nullopt;
  const long processes = number_in(launcher->size_variable);
  if (processes <= 1) return std::nullopt;
  return fmt::format("the launcher started {} separate programs, each rank 0 of 1; {}", processes,
                     launcher->advice);
}

}  // namespace halolab::app
