#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "halolab/io/output.hpp"
#include "workloads/run.hpp"

// Saving a run's work when a folder will not take it. All of this is collective.
namespace halolab::app {

inline io::Writing writing_of(const Config& config) {
  return config.output.gather ? io::Writing::gather : io::Writing::parallel;
}

// Calls `write` with a new folder beside the checkpoint, then in the working folder, and then in
// the temporary one, until it throws no SharedError. Returns that folder, or an empty path.
std::filesystem::path rescue(const mpi::Communicator& comm, const Config& config,
                             const std::function<void(const std::filesystem::path&)>& write);
// "FILE on HOST", since a rescued file may lie on a disk of rank 0's own.
std::string on_root_host(const mpi::Communicator& comm, const std::filesystem::path& file);

// Writes as much of an output as it can: all of it, or u alone, or u alone in a rescue folder. The
// result is told which. `meanwhile` runs exactly once, if possible while the disk is busy.
void save_output(const mpi::Communicator& comm, const Config& config,
                 const io::OutputTarget& target, const io::Output& output,
                 std::function<void()> meanwhile, RunResult& result);

}  // namespace halolab::app
