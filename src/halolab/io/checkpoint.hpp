#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "halolab/io/output.hpp"
#include "halolab/solver/model/state.hpp"

namespace halolab::io {

// What makes a problem this one and no other, in named parts that a refusal can quote, such as
// {"grid.cells", "[64, 32]"}. The same on every rank.
using Fingerprint = std::map<std::string, std::string>;

// What a solve is to reach. With both at zero, it runs a fixed number of iterations.
struct Tolerances {
  double relative = 0.0;
  double absolute = 0.0;

  bool operator==(const Tolerances&) const = default;
  // Whether a solve that has finished under these has also reached the others.
  bool imply(const Tolerances& others) const {
    if (*this == Tolerances{}) return others == *this;
    return relative <= others.relative && absolute <= others.absolute;
  }
};

// What a checkpoint records of the job that wrote it. Only rank 0's counts.
struct JobRecord {
  std::string command;  // what the user asked for, which stays the same if its files are edited
  std::string input{};  // the resolved TOML
  Tolerances tolerances{};
  // The job's OutputTarget, with the real path, and the time in ticks of the file system's clock.
  std::string output{};
  std::int64_t output_written = 0;
};

struct CheckpointHeader;

// The checkpoint of one problem. It lies at `path`, or, if something else had taken that name, at
// this problem's sibling of it. The calls are collective, and throw SharedError.
class Checkpoint {
 public:
  Checkpoint(const mpi::Communicator& comm, std::filesystem::path path, CellPositions positions,
             Decomposition decomposition, Fingerprint fingerprint, JobRecord job = {});

  // The same job's checkpoint, under another name.
  Checkpoint at(std::filesystem::path path) const;
  // That of the problem which differs in this part of the fingerprint.
  Checkpoint with(const std::string& part, std::string_view text) const;

  // Where the job that wrote this problem's checkpoint had the same output, a restart may replace
  // only what that job might have, or what it wrote itself. Returns the target that says so.
  OutputTarget inherit(OutputTarget target);

  // Takes the place of an earlier one of this problem only once it is whole and on disk. One that
  // got further stays, so that a run which forgot to restart loses nothing. Returns the file.
  std::filesystem::path write(const SolverState& state, Writing writing) const;

  // Nothing if this problem has none. The fields have this rank's tile, and zeros in their halo. A
  // file that is damaged or of a newer format is refused, and left alone. So is the checkpoint
  // that the same command wrote for another problem, as its input has changed under it, unless that
  // has been superseded.
  std::optional<SolverState> read(int halo) const;

  // Marks the checkpoints that this command wrote for other problems, so that `read` passes them
  // over. They stay as they are. Returns their names, or nothing if all were marked already.
  std::string supersede_others() const;

  // Removes this problem's checkpoint, unless it got further than `iterations`, or is on its way to
  // tolerances that this job's do not imply. Returns the file in that last case.
  std::filesystem::path remove_up_to(std::int64_t iterations) const;

  // Empty if this problem has none.
  std::filesystem::path file() const;
  // Names another problem's checkpoint at or beside the path, and what differs. Empty without one.
  std::string other_problem() const;

 private:
  // These are for rank 0 alone.
  std::filesystem::path sibling() const;
  std::optional<CheckpointHeader> header_of(const std::filesystem::path& file) const;
  std::optional<std::int64_t> iterations_in(const std::filesystem::path& file) const;
  std::filesystem::path furthest_file() const;
  std::vector<std::filesystem::path> files_of_earlier_inputs() const;
  std::filesystem::path file_to_read() const;
  std::filesystem::path file_to_write() const;
  std::filesystem::path publish(AtomicFile& partial) const;

  const mpi::Communicator* comm_;
  std::filesystem::path path_;
  CellPositions positions_;
  Decomposition decomposition_;
  Fingerprint fingerprint_;
  JobRecord job_;
};

}  // namespace halolab::io
