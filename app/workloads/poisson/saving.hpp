#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "halolab/io/checkpoint.hpp"
#include "halolab/io/output.hpp"
#include "halolab/session/problem.hpp"
#include "workloads/run.hpp"

// Saving a run's output and checkpoints, even where a folder will not take them. All is collective.
namespace halolab::app {

inline io::Writing writing_of(const Config& config) {
  return config.output.gather ? io::Writing::gather : io::Writing::parallel;
}

inline io::CellPositions positions_of(const Config& config) {
  return {config.grid, config.coordinates, config.radius};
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

// All that decides a solve's iterates, by value: a rewritten formula for the same source matches,
// and a changed data file of the same name does not. Call it before the solve.
io::Fingerprint fingerprint_of(const mpi::Communicator& comm, const Config& config,
                               const Problem& problem, Method method);

// What a run does with its checkpoint, and what it says about that. It refers to its first two
// arguments.
class RunCheckpoints {
 public:
  RunCheckpoints(const Config& config, const RunContext& context, const Problem& problem,
                 const io::OutputTarget& target, Stopwatch since_start);

  // What is to run: the input's method, or the one with which "auto" began the checkpoint.
  Method method() const { return method_; }
  // If a restart finds a state to go on from, the target becomes that of the run which saved it,
  // and the result is told how far that run came, and in what time.
  std::optional<SolverState> start(io::OutputTarget& target, RunResult& result);
  void note_start(std::optional<std::int64_t> restarted_at) const;
  // A checkpoint that cannot be written must cost neither the solve nor its output. Returns its
  // file, which is then empty. The warning is not repeated until one has been written.
  std::filesystem::path try_write(const PoissonSolver& solver);
  // Where no output follows, the checkpoint is all that the run leaves, and its failure is an
  // error.
  void write_last(const PoissonSolver& solver, RunResult& result);
  void remove(std::int64_t iterations);

 private:
  void adopt_method_of_checkpoint(const Outline& outline);
  SolverState state_to_save(const PoissonSolver& solver) const;

  const Config& config_;
  const RunContext& context_;
  const Job& job_ = context_.job;
  Method method_;
  io::Checkpoint checkpoint_;
  Stopwatch since_start_;
  double earlier_seconds_ = 0.0;
  bool has_failed_ = false;
};

}  // namespace halolab::app
