#include <fmt/core.h>
#include <mpi.h>

#include <chrono>
#include <csignal>
#include <exception>
#include <new>
#include <optional>
#include <thread>

#include "command_line.hpp"
#include "halolab/field/kokkos_runtime.hpp"
#include "job/hang_watch.hpp"
#include "job/launcher.hpp"

namespace halolab::app {
namespace {

// Ranks often fail together, as when memory runs out. Rank 0 then ends the job before others speak.
constexpr std::chrono::seconds head_start_of_root{1};

Exit exit_after(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  return ours != nullptr && ours->fault() == Fault::input ? Exit::bad_input : Exit::failure;
}

const char* words_for(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

Exit run_alone(const Request& request) {
  if (!launched_first()) return Exit::done;
  try {
    Job job(request.command, request.flags, nullptr);
    return request.action(job);
  } catch (const std::exception& error) {
    print_error(words_for(error));
    return exit_after(error);
  }
}

Exit run_together(const Request& request, mpi::Communicator& comm) {
  if (const auto mismatch = launch_mismatch(comm.size())) {
    if (launched_first()) print_error(*mismatch);
    return Exit::bad_input;
  }
  try {
    Job job(request.command, request.flags, &comm);
    job.check_files({}, {});
    return request.action(job);
  } catch (const SharedError& error) {
    if (comm.is_root()) print_error(error.what());
    return exit_after(error);
  }
}

Exit run_on_ranks(const Request& request, int rank, int ranks) {
  std::optional<KokkosRuntime> kokkos;
  try {
    mpi::Communicator comm(MPI_COMM_WORLD);
    kokkos.emplace(comm, request.kokkos_flags);
    const Exit exit = run_together(request, comm);
    kokkos.reset();
    comm.barrier();  // from here on, no rank has work that the end of another could cut short
    return exit;
  } catch (const std::exception& error) {
    // The other ranks know nothing of this, and would wait for ever.
    const bool alone = ranks == 1;
    if (rank != 0) std::this_thread::sleep_for(head_start_of_root);
    print_error(alone ? words_for(error) : fmt::format("rank {}: {}", rank, words_for(error)));
    if (!alone) abort_job(exit_after(error));
    return exit_after(error);
  }
}

Exit run_with_mpi(const Request& request, int argc, char** argv) {
  HangWatch watch(request.patience);
  {
    const mpi::InCall in_call("MPI_Init_thread");
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  }
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  watch.set_rank(rank);
  const Exit exit = run_on_ranks(request, rank, ranks);
  watch.finalize(exit);
  return exit;
}

}  // namespace
}  // namespace halolab::app

int main(int argc, char** argv) {
  using namespace halolab::app;
  // A reader that has left, as `head` does, is no reason to lose a solve and its files.
  std::signal(SIGPIPE, SIG_IGN);
  // Nor is a file that passes `ulimit -f`, whose write then fails as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  Request request = parse_command_line({argv + 1, argv + argc});
  request.flags.command_line = {argv, argv + argc};
  const bool alone = request.needs == Needs::nothing;
  return static_cast<int>(alone ? run_alone(request) : run_with_mpi(request, argc, argv));
}
