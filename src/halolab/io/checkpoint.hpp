#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "halolab/io/draft.hpp"
#include "halolab/io/writing.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/communicator.hpp"
#include "halolab/solver/state.hpp"

namespace halolab::io {

// What makes a problem this one and no other, in named parts that a refusal can quote, such as
// {"grid.cells", "[64, 32]"}. The same on every rank.
using Fingerprint = std::map<std::string, std::string>;

// The checkpoint of one problem. It lies at `path`, or, if something else had taken that name, at
// this problem's sibling of it. The calls are collective, and throw SharedError.
class Checkpoint {
 public:
  // `command` is what the user asked for, which stays the same if the input's files are edited.
  Checkpoint(const mpi::Communicator& comm, std::filesystem::path path, Decomposition decomposition,
             Fingerprint fingerprint, std::string command = {});

  // Takes the place of an earlier one of this problem only once it is whole and on disk. One that
  // got further stays, so that a run which forgot to restart loses nothing. Returns the file.
  std::filesystem::path write(const SolverState& state, Writing writing) const;

  // Nothing if this problem has none. The fields have this rank's tile, and zeros in their halo. A
  // file that is damaged or of a newer format is refused, and left alone. So is the checkpoint
  // that the same command wrote for another problem, as its input has changed under it.
  std::optional<SolverState> read(int halo) const;

  // Removes this problem's checkpoint, unless it got further than `iterations`.
  void remove_up_to(std::int64_t iterations) const;

  // Empty if this problem has none.
  std::filesystem::path file() const;
  // Names another problem's checkpoint at or beside the path, and what differs. Empty without one.
  std::string other_problem() const;

 private:
  // These are for rank 0 alone.
  std::filesystem::path sibling() const;
  std::optional<std::int64_t> iterations_in(const std::filesystem::path& file) const;
  std::filesystem::path furthest_file() const;
  std::filesystem::path file_to_read() const;
  std::filesystem::path file_to_write() const;
  std::filesystem::path publish(Draft& draft) const;

  const mpi::Communicator* comm_;
  std::filesystem::path path_;
  Decomposition decomposition_;
  Fingerprint fingerprint_;
  std::string command_;
};

}  // namespace halolab::io
