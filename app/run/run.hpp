#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "halolab/field/statistics.hpp"
#include "halolab/input/config.hpp"
#include "halolab/io/trace.hpp"
#include "halolab/mpi/timing.hpp"
#include "halolab/solver/solver.hpp"
#include "run/save_output.hpp"

namespace halolab {

// What a run found of earlier ones.
struct RunStart {
  std::filesystem::path checkpoint;       // of this problem, if there is one
  std::optional<std::int64_t> iteration;  // from which it continues
  std::string other_problem;              // whose checkpoint a restart found instead, in words
};

// How the caller steers and follows a run. Each function is called on every rank, and must be set.
struct RunControls {
  bool restart = false;
  std::string command;     // tells this job's checkpoints from those of others: see io::Checkpoint
  Trace* trace = nullptr;  // if given, it gets the solve as a section
  // If true on any rank, all stop at the same iteration and write a checkpoint.
  std::function<bool()> stop_requested;
  // If true on any rank, all stop and write nothing.
  std::function<bool()> abandoned;
  // Once the input is known to be good.
  std::function<void(const RunStart&)> on_start;
  std::function<void(const Progress&)> on_progress;
  std::function<void(const std::string&)> on_warning;
};

struct LevelTime {
  OperationTime row;  // with this rank's seconds
  mpi::RankSeconds seconds;
};

struct PhaseSeconds {
  mpi::RankSeconds input;
  mpi::RankSeconds setup;
  mpi::RankSeconds solve;
  mpi::RankSeconds output;
};

// The same on every rank.
struct RunResult {
  Outcome outcome;
  Method method = Method::automatic;
  std::optional<std::int64_t> restarted_at;  // the checkpoint's iteration
  bool stagnated = false;                    // it gave up with iterations to spare
  std::uint64_t checksum = 0;
  bool singular = false;
  Flows flows;
  std::optional<Norms> error;
  SavedOutput output;
  std::filesystem::path checkpoint;     // of where the solve ended, if one was written
  std::filesystem::path rescue_folder;  // of the output or the checkpoint, if either needed one
  std::vector<std::string> errors;      // each names something that was asked for and is missing
  PhaseSeconds seconds;
  std::vector<LevelTime> levels;
};

// The files that a run may write. Collective: it throws if one is a pipe or a device.
std::vector<std::filesystem::path> files_written(const mpi::Communicator& comm,
                                                 const Config& config);

// Builds the problem, solves it and writes its files. Collective. Once the solve has begun, what
// cannot be written is told in the result's `errors`, and not thrown.
RunResult run(const mpi::Communicator& comm, const Config& config, const Distribution& distribution,
              const RunControls& controls);

}  // namespace halolab
