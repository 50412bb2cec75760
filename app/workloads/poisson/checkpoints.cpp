#include <fmt/format.h>

#include <limits>

#include "halolab/from_input/build_problem.hpp"
#include "halolab/from_input/memory.hpp"
#include "workloads/poisson/saving.hpp"

namespace halolab::app {
namespace {

// Among a checkpoint's numbers: the wall time of all the runs that led to it.
constexpr const char* seconds_so_far = "seconds_so_far";

// Tells this job's checkpoints from those of others. Two spellings of the input's path make one
// command.
io::JobRecord record_of(const Config& config, const InputFlags& input,
                        const io::OutputTarget& target) {
  std::error_code unresolved;  // as a pipe is, which gives an empty path
  const std::string file = std::filesystem::canonical(input.file, unresolved);
  return {fmt::format("{}\n{}", file.empty() ? input.file : file, fmt::join(input.overrides, "\n")),
          config.resolved,
          {config.solver.tolerance, config.solver.absolute_tolerance},
          weakly_canonical(absolute(target.path, unresolved), unresolved),
          target.last_written.time_since_epoch().count()};
}

}  // namespace

RunCheckpoints::RunCheckpoints(const Config& config, const RunContext& context,
                               const Problem& problem, const io::OutputTarget& target,
                               Stopwatch since_start)
    : config_(config),
      context_(context),
      method_(choose_method(config.solver, problem.equation.outline()).name),
      checkpoint_(job_.comm(), config.checkpoint.file, positions_of(config),
                  context.distribution.decomposition,
                  fingerprint_of(job_.comm(), config, problem, method_),
                  record_of(config, context.flags.input, target)),
      since_start_(since_start) {
  if (!context.flags.restart) return;
  const Outline outline = problem.equation.outline();
  if (config.solver.method == Method::automatic) adopt_method_of_checkpoint(outline);
  if (checkpoint_.file().empty()) return;
  SolverOptions options = config.solver;
  options.method = method_;
  const int fields_held = 1 + (problem.u.data() != nullptr ? 1 : 0) + coefficient_fields(config);
  require_memory_for(problem, choose_method(options, outline), job_.comm(), config,
                     context.distribution, fields_held, /*restarts=*/true);
}

// "auto" may have chosen otherwise in another release or build, or with other tolerances.
void RunCheckpoints::adopt_method_of_checkpoint(const Outline& outline) {
  SolverOptions other = config_.solver;
  other.method = method_ == Method::direct ? best_iterative_method(outline) : Method::direct;
  if (other.method == Method::direct && validate_direct_solve(outline)) return;
  const io::Checkpoint of_other = checkpoint_.with("solver.method", name(other.method));
  if (!checkpoint_.file().empty() || of_other.file().empty()) return;
  method_ = other.method;
  checkpoint_ = of_other;
}

std::optional<SolverState> RunCheckpoints::start(io::OutputTarget& target, RunResult& result) {
  std::optional<SolverState> saved;
  if (context_.flags.restart) saved = checkpoint_.read(context_.distribution.halo);
  if (saved) {
    target = checkpoint_.inherit(target);
    result.restarted_at = saved->iterations;
    result.earlier_seconds = earlier_seconds_ =
        saved->number_or(seconds_so_far, std::numeric_limits<double>::quiet_NaN());
  }
  std::string superseded;
  if (const auto failure = failure_of([&] { superseded = checkpoint_.supersede_others(); }))
    job_.warn(*failure);
  if (!superseded.empty()) {
    job_.warn(fmt::format(
        "this run supersedes {}, from an earlier state of its input; delete that unless you "
        "mean to put the input back and --restart",
        superseded));
  }
  return saved;
}

void RunCheckpoints::note_start(std::optional<std::int64_t> restarted_at) const {
  const std::string file = checkpoint_.file().string();
  if (restarted_at) {
    job_.note(fmt::format("Continuing from iteration {} of {}", *restarted_at, file));
  } else if (!context_.flags.restart) {
    if (!file.empty()) job_.note("Starting afresh; only --restart reads " + file);
  } else if (const std::string other = checkpoint_.other_problem(); !other.empty()) {
    job_.warn(fmt::format("starting afresh, as {}. That file is left alone", other));
  } else {
    job_.note("Starting afresh, as there is no " + config_.checkpoint.file.string());
  }
}

SolverState RunCheckpoints::state_to_save(const PoissonSolver& solver) const {
  SolverState state = solver.state();
  state.numbers[seconds_so_far] = earlier_seconds_ + since_start_.seconds();
  return state;
}

std::filesystem::path RunCheckpoints::try_write(const PoissonSolver& solver) {
  std::filesystem::path file;
  const auto failure =
      failure_of([&] { file = checkpoint_.write(state_to_save(solver), writing_of(config_)); });
  if (failure && !has_failed_) job_.warn(*failure + "; going on without this checkpoint");
  has_failed_ = file.empty();
  return file;
}

void RunCheckpoints::write_last(const PoissonSolver& solver, RunResult& result) {
  if (result.status != Status::interrupted && !config_.output.file.empty()) {
    result.restart_file = try_write(solver);
    return;
  }
  try {
    result.restart_file = checkpoint_.write(state_to_save(solver), writing_of(config_));
  } catch (const SharedError& error) {
    std::string& failure = result.errors.emplace_back(error.what());
    result.rescue_folder = rescue(job_.comm(), config_, [&](const auto& folder) {
      result.restart_file = checkpoint_.at(folder / config_.checkpoint.file.filename())
                                .write(state_to_save(solver), writing_of(config_));
    });
    if (!result.restart_file.empty())
      failure += "; the checkpoint was saved in " + on_root_host(job_.comm(), result.restart_file);
  }
}

void RunCheckpoints::remove(std::int64_t iterations) {
  std::filesystem::path kept;
  if (const auto failure = failure_of([&] { kept = checkpoint_.remove_up_to(iterations); }))
    job_.warn("cannot remove the checkpoint: " + *failure);
  if (kept.empty()) return;
  job_.warn(fmt::format(
      "{} is kept for the run that began it, whose tolerances this one does not ensure; "
      "delete it unless that run is to go on",
      kept.string()));
}

}  // namespace halolab::app
