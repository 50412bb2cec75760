#include <fmt/core.h>
#include <mpi.h>

#include <exception>
#include <optional>

#include "command_line.hpp"
#include "kokkos_runtime.hpp"
#include "launcher.hpp"

namespace halolab::app {
namespace {

const std::vector<Command> commands{
    {"run", "Solve an input and write HDF5", define_run},
    {"bench", "Time exchanges, datatypes, reductions, scatters or memory", define_bench},
    {"check-mpi", "Test whether this MPI library gives right answers", define_check_mpi},
    {"compare", "Time the exchange modes side by side", define_compare},
    {"plan", "Predict tiles, messages, memory and deadlocks", define_plan, Needs::nothing},
};

Exit exit_after(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  return ours != nullptr ? exit_for(ours->fault()) : Exit::failure;
}

Exit run_alone(const Request& request) {
  if (!launched_first()) return Exit::done;
  try {
    Job job(request.command, request.flags, nullptr);
    return request.action(job);
  } catch (const std::exception& error) {
    print_error(error.what());
    return exit_after(error);
  }
}

Exit run_on_ranks(const Request& request) {
  mpi::Communicator comm(MPI_COMM_WORLD);
  if (const auto mismatch = launch_mismatch(comm.size())) {
    if (launched_first()) print_error(*mismatch);
    return Exit::bad_input;
  }
  std::optional<KokkosRuntime> kokkos;
  try {
    kokkos.emplace(comm, request.kokkos_flags);
    Job job(request.command, request.flags, &comm);
    job.check_files({}, {});
    return request.action(job);
  } catch (const SharedError& error) {
    if (comm.is_root()) print_error(error.what());
    return exit_after(error);
  } catch (const std::exception& error) {
    // The other ranks know nothing of this, and would wait for ever.
    const bool alone = comm.size() == 1;
    print_error(alone ? error.what() : fmt::format("rank {}: {}", comm.rank(), error.what()));
    if (!alone) MPI_Abort(MPI_COMM_WORLD, static_cast<int>(exit_after(error)));
    return exit_after(error);
  }
}

}  // namespace
}  // namespace halolab::app

int main(int argc, char** argv) {
  using namespace halolab::app;
  const Request request = parse_command_line({argv + 1, argv + argc}, commands);
  if (request.needs == Needs::nothing) return static_cast<int>(run_alone(request));

  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const Exit exit = run_on_ranks(request);
  MPI_Finalize();
  return static_cast<int>(exit);
}
