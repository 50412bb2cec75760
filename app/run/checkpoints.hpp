#pragma once

#include "halolab/io/checkpoint.hpp"
#include "run/run.hpp"

namespace halolab {

// What a run does with its checkpoint, and what it says when that fails. It refers to its first
// three arguments. Every call is collective.
class RunCheckpoints {
 public:
  RunCheckpoints(const mpi::Communicator& comm, const Config& config, const RunControls& controls,
                 const Decomposition& tiles, io::Fingerprint fingerprint,
                 const io::OutputTarget& target);

  // If there is a state to go on from, the target becomes that of the run which saved it.
  std::optional<SolverState> restart(int halo, io::OutputTarget& target);
  RunStart start(std::optional<std::int64_t> restarted_at);
  // A checkpoint that cannot be written must cost neither the solve nor its output. Returns its
  // file, which is then empty. The warning is not repeated until one has been written.
  std::filesystem::path try_write(const PoissonSolver& solver);
  // Where no output follows, the checkpoint is all that the run leaves, and its failure is an
  // error.
  void write_last(const PoissonSolver& solver, RunResult& result);
  void remove(std::int64_t iterations);

 private:
  void write_to_refuge(const PoissonSolver& solver, std::string failure, RunResult& result);

  const mpi::Communicator& comm_;
  const Config& config_;
  const RunControls& controls_;
  io::Checkpoint checkpoint_;
  bool has_failed_ = false;
};

// Where u or a checkpoint may go if its own folder will not take it. Only rank 0's list counts.
std::vector<std::filesystem::path> refuges_of(const Config& config);

inline io::Writing writing_of(const Config& config) {
  return config.output.gather ? io::Writing::gather : io::Writing::parallel;
}

}  // namespace halolab
