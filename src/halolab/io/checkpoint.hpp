#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "halolab/io/writing.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/communicator.hpp"
#include "halolab/solver/state.hpp"

namespace halolab::io {

// What makes a problem this one and no other, in named parts that a refusal can quote, such as
// {"grid.cells", "[64, 32]"}. The same on every rank.
using Fingerprint = std::map<std::string, std::string>;

// The checkpoint of one problem. Its calls are collective, and throw SharedError.
class Checkpoint {
 public:
  Checkpoint(const mpi::Communicator& comm, std::filesystem::path path, Decomposition decomposition,
             Fingerprint fingerprint);

  // Takes the place of an earlier one only once it is whole and on disk. One of this
  // problem that got further stays, so that a run which forgot to restart loses nothing.
  void write(const SolverState& state, Writing writing) const;

  // Nothing if there is no file. The fields have this rank's tile, and zeros in their halo. A file
  // that is damaged, of a newer format or of another problem is refused, and left alone.
  std::optional<SolverState> read(int halo) const;

  // Removes the file if it is a checkpoint of this problem that got no further than `iterations`.
  void remove_up_to(std::int64_t iterations) const;

  const std::filesystem::path& path() const { return path_; }

 private:
  // Nothing unless the file is a checkpoint of this problem.
  std::optional<std::int64_t> saved_iterations() const;
  std::string refusal(const std::string& reason) const;

  const mpi::Communicator* comm_;
  std::filesystem::path path_;
  Decomposition decomposition_;
  Fingerprint fingerprint_;
};

}  // namespace halolab::io
