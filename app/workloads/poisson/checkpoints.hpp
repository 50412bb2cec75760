#pragma once

#include "halolab/io/checkpoint.hpp"
#include "halolab/session/problem.hpp"
#include "workloads/run.hpp"

namespace halolab::app {

// All that decides a solve's iterates, by value: a rewritten formula for the same source matches,
// and a changed data file of the same name does not. Collective; call it before the solve.
io::Fingerprint fingerprint_of(const mpi::Communicator& comm, const Config& config,
                               const Problem& problem);

// What a run does with its checkpoint, and what it says about that. It refers to its first two
// arguments. Every call is collective.
class RunCheckpoints {
 public:
  RunCheckpoints(const Config& config, const RunContext& context, const Problem& problem,
                 const io::OutputTarget& target);

  // If a restart finds a state to go on from, the target becomes that of the run which saved it.
  std::optional<SolverState> start(io::OutputTarget& target);
  void note_start(std::optional<std::int64_t> restarted_at) const;
  // A checkpoint that cannot be written must cost neither the solve nor its output. Returns its
  // file, which is then empty. The warning is not repeated until one has been written.
  std::filesystem::path try_write(const PoissonSolver& solver);
  // Where no output follows, the checkpoint is all that the run leaves, and its failure is an
  // error.
  void write_last(const PoissonSolver& solver, RunResult& result);
  void remove(std::int64_t iterations);

 private:
  const Config& config_;
  const RunContext& context_;
  const Job& job_ = context_.job;
  io::Checkpoint checkpoint_;
  bool has_failed_ = false;
};

}  // namespace halolab::app
