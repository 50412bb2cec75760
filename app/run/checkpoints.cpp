#include "run/checkpoints.hpp"

#include <fmt/core.h>

#include <utility>

#include "halolab/error.hpp"
#include "halolab/io/root_text.hpp"
#include "halolab/mpi/placement.hpp"

namespace halolab {
namespace {

io::JobRecord record_of(const Config& config, const std::string& command,
                        const io::OutputTarget& target) {
  std::error_code unresolved;  // which gives an empty path
  return {command,
          config.resolved,
          {config.solver.tolerance, config.solver.absolute_tolerance},
          weakly_canonical(absolute(target.path, unresolved), unresolved),
          target.last_written.time_since_epoch().count()};
}

}  // namespace

std::vector<std::filesystem::path> refuges_of(const Config& config) {
  std::error_code unusable;  // which gives an empty path, and so the working folder
  return {config.checkpoint.file.parent_path(), {}, std::filesystem::temp_directory_path(unusable)};
}

RunCheckpoints::RunCheckpoints(const mpi::Communicator& comm, const Config& config,
                               const RunControls& controls, const Decomposition& tiles,
                               io::Fingerprint fingerprint, const io::OutputTarget& target)
    : comm_(comm),
      config_(config),
      controls_(controls),
      checkpoint_(comm, config.checkpoint.file, tiles, std::move(fingerprint),
                  record_of(config, controls.command, target)) {}

std::optional<SolverState> RunCheckpoints::restart(int halo, io::OutputTarget& target) {
  std::optional<SolverState> saved = checkpoint_.read(halo);
  if (saved) target = checkpoint_.inherit(target);
  return saved;
}

RunStart RunCheckpoints::start(std::optional<std::int64_t> restarted_at) {
  try {
    if (const std::string files = checkpoint_.supersede_others(); !files.empty()) {
      controls_.on_warning(fmt::format(
          "this run supersedes {}, from an earlier state of its input; delete that unless you "
          "mean to put the input back and --restart",
          files));
    }
  } catch (const SharedError& error) {
    controls_.on_warning(error.what());
  }
  return {checkpoint_.file(), restarted_at,
          controls_.restart && !restarted_at ? checkpoint_.other_problem() : ""};
}

std::filesystem::path RunCheckpoints::try_write(const PoissonSolver& solver) {
  std::filesystem::path file;
  try {
    file = checkpoint_.write(solver.state(), writing_of(config_));
  } catch (const SharedError& error) {
    if (!has_failed_)
      controls_.on_warning(error.what() + std::string("; going on without this checkpoint"));
  }
  has_failed_ = file.empty();
  return file;
}

void RunCheckpoints::write_last(const PoissonSolver& solver, RunResult& result) {
  if (result.outcome.status != Status::interrupted && !config_.output.file.empty()) {
    result.checkpoint = try_write(solver);
    return;
  }
  try {
    result.checkpoint = checkpoint_.write(solver.state(), writing_of(config_));
  } catch (const SharedError& error) {
    write_to_refuge(solver, error.what(), result);
  }
}

void RunCheckpoints::write_to_refuge(const PoissonSolver& solver, std::string failure,
                                     RunResult& result) {
  result.rescue_folder = rescue(comm_, refuges_of(config_), [&](const auto& folder) {
    try {
      result.checkpoint = checkpoint_.at(folder / config_.checkpoint.file.filename())
                              .write(solver.state(), writing_of(config_));
      return true;
    } catch (const SharedError&) {
      return false;
    }
  });
  if (!result.checkpoint.empty()) {
    failure += fmt::format("; the checkpoint was saved in {} on {}", result.checkpoint.string(),
                           io::root_text(comm_, mpi::host_name));
  }
  result.errors.push_back(failure);
}

void RunCheckpoints::remove(std::int64_t iterations) {
  try {
    const std::filesystem::path kept = checkpoint_.remove_up_to(iterations);
    if (kept.empty()) return;
    controls_.on_warning(fmt::format(
        "{} is kept for the run that began it, whose tolerances this one does not ensure; "
        "delete it unless that run is to go on",
        kept.string()));
  } catch (const SharedError& error) {
    controls_.on_warning(std::string("cannot remove the checkpoint: ") + error.what());
  }
}

}  // namespace halolab
