#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "halolab/io/output.hpp"

namespace halolab {

struct SavedOutput {
  std::filesystem::path file;  // empty if u could not be written anywhere
  bool has_xdmf = false;
  bool gave_way = false;                // to another job's output, which has the target's name
  std::filesystem::path rescue_folder;  // empty unless the file went to a refuge
  std::vector<std::string> errors;      // each says what is missing, and why
};

// Calls `write` with a new folder inside each of the `refuges` in turn, until it returns true.
// Returns that folder, or an empty path. Collective; only rank 0's refuges count.
std::filesystem::path rescue(const mpi::Communicator& comm,
                             const std::vector<std::filesystem::path>& refuges,
                             const std::function<bool(const std::filesystem::path&)>& write);

// Writes as much of an output as it can: all of it; or u alone; or u alone in a new folder, inside
// the first of the `refuges` that takes it. Collective. `meanwhile` runs exactly once, if possible
// while the disk is busy.
SavedOutput save_output(const mpi::Communicator& comm, const io::OutputTarget& target,
                        const io::Output& output, io::Writing writing,
                        const std::vector<std::filesystem::path>& refuges,
                        std::function<void()> meanwhile);

}  // namespace halolab
