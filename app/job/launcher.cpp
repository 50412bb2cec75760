#include "job/launcher.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

namespace halolab::app {
namespace {

struct Launcher {
  const char* size_variable;
  const char* rank_variable;
};

constexpr Launcher pmi{"PMI_SIZE", "PMI_RANK"};  // MPICH's mpiexec, or srun --mpi=pmi2
constexpr Launcher open_mpi{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"};
// SLURM_NTASKS would mislead: it is set for a batch script that runs one process.
constexpr Launcher srun{"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"};

bool is_present(const Launcher& launcher) { return std::getenv(launcher.size_variable) != nullptr; }

long number_in(const char* variable) {
  const char* const text = std::getenv(variable);
  return text == nullptr ? 0 : std::strtol(text, nullptr, 10);
}

// What is typed into `srun --pty bash` inherits the variables of all that step's tasks. The shell
// is the task, and unlike a task without a terminal, it leads a session.
bool typed_into_srun_shell() {
  const auto task = static_cast<pid_t>(number_in("SLURM_TASK_PID"));
  return std::getenv("SLURM_PTY_PORT") != nullptr && task != getpid() && getsid(task) == task;
}

// mpiexec may itself run under srun, so Slurm's word counts last.
const Launcher* find_launcher() {
  if (is_present(pmi)) return &pmi;
  if (is_present(open_mpi)) return &open_mpi;
  return is_present(srun) && !typed_into_srun_shell() ? &srun : nullptr;
}

std::string advice_on(const Launcher& launcher) {
  const std::string mpiexec = "the mpiexec of the MPI that halolab --version names";
  if (&launcher == &open_mpi) return "this is Open MPI's launcher; use " + mpiexec;
  if (!is_present(srun)) return "use " + mpiexec;
  return "use srun --mpi=pmi2 for MPICH, --mpi=pmix for Open MPI, --mpi=cray_shasta for Cray "
         "MPICH, or " +
         mpiexec;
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
                     advice_on(*launcher));
}

}  // namespace halolab::app
