#include "run/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "halolab/error.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/field/statistics.hpp"
#include "halolab/io/files.hpp"
#include "halolab/io/input_data.hpp"
#include "halolab/io/output.hpp"
#include "halolab/io/root_text.hpp"
#include "halolab/measure/profile_region.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/placement.hpp"
#include "halolab/problem/problem.hpp"
#include "run/fingerprint.hpp"
#include "run/rebuilt_fields.hpp"

namespace halolab {
namespace {

// Where u or a checkpoint may go if its own folder will not take it. Only rank 0's list counts.
std::vector<std::filesystem::path> refuges_of(const Config& config) {
  std::error_code unusable;  // which gives an empty path, and so the working folder
  return {config.checkpoint.file.parent_path(), {}, std::filesystem::temp_directory_path(unusable)};
}

io::JobRecord record_of(const Config& config, const std::string& command,
                        const io::OutputTarget& target) {
  std::error_code unresolved;  // which gives an empty path
  return {command,
          config.resolved,
          {config.solver.tolerance, config.solver.absolute_tolerance},
          weakly_canonical(absolute(target.path, unresolved), unresolved),
          target.last_written.time_since_epoch().count()};
}

// One run: its phases in order, and what each leaves for the next.
class RunPhases {
 public:
  RunPhases(const mpi::Communicator& comm, const Config& config, const Distribution& distribution,
            const RunControls& controls)
      : comm_(comm), config_(config), distribution_(distribution), controls_(controls) {}

  RunResult run_all() {
    result_.seconds.input = timed("input", &RunPhases::read_input);
    result_.seconds.setup = timed("setup", &RunPhases::set_up);
    result_.seconds.solve = timed("solve", &RunPhases::solve);
    if (controls_.trace != nullptr) {
      controls_.trace->end_section(
          section_title(distribution_.exchange.mode, distribution_.decomposition));
    }
    result_.seconds.output = timed("output", &RunPhases::write_results);
    return result_;
  }

 private:
  mpi::RankSeconds timed(std::string_view name, void (RunPhases::*phase)()) {
    return mpi::time_once(comm_, [&] {
      const ProfileRegion region(name);
      (this->*phase)();
      finish_kernels();
    });
  }

  io::Writing writing() const {
    return config_.output.gather ? io::Writing::gather : io::Writing::parallel;
  }
  bool wanted(Quantity quantity) const {
    return !config_.output.file.empty() && config_.output.has(quantity);
  }
  bool abandoned() const { return comm_.any(controls_.abandoned()); }

  void read_input() {
    target_ = {config_.output.file, io::time_written(config_.output.file)};
    problem_ = build_problem(comm_, config_, distribution_, datasets());
    rebuilt_.emplace(builder_, problem_);
    controls_.on_start(config_.checkpoint.file.empty() ? RunStart{} : find_checkpoint());
  }

  RunStart find_checkpoint() {
    checkpoint_.emplace(comm_, config_.checkpoint.file, distribution_.decomposition,
                        fingerprint_of(comm_, config_, problem_),
                        record_of(config_, controls_.command, target_));
    if (controls_.restart) saved_ = checkpoint_->read(distribution_.halo);
    if (saved_) {
      result_.restarted_at = saved_->iterations;
      target_ = checkpoint_->inherit(target_);
    }
    supersede_checkpoints();
    return {checkpoint_->file(), result_.restarted_at,
            controls_.restart && !saved_ ? checkpoint_->other_problem() : ""};
  }

  void supersede_checkpoints() {
    try {
      const std::string files = checkpoint_->supersede_others();
      if (files.empty()) return;
      controls_.on_warning(fmt::format(
          "this run supersedes {}, from an earlier state of its input; delete that unless you "
          "mean to put the input back and --restart",
          files));
    } catch (const SharedError& error) {
      controls_.on_warning(error.what());
    }
  }

  void set_up() {
    solver_.emplace(comm_, distribution_, problem_.equation, config_.solver,
                    std::exchange(problem_.u, {}), std::exchange(problem_.source, {}));
    problem_.equation.k = {};
    problem_.equation.k_y.reset();
    result_.singular = solver_->singular();
    result_.method = solver_->method();
  }

  void solve() {
    since_checkpoint_ = {};
    std::int64_t max_iterations = 0;
    const Observer observer = [&](const Progress& progress) {
      max_iterations = progress.max_iterations;
      return carry_on(progress);
    };
    if (controls_.trace != nullptr) controls_.trace->start_section();
    result_.outcome = saved_ ? solver_->resume(problem_.forcing, *saved_, observer)
                             : solver_->solve(problem_.forcing, problem_.guess, observer);
    comm_.timeline().stop();
    saved_.reset();
    result_.stagnated = result_.outcome.status == Status::not_converged &&
                        result_.outcome.iterations < max_iterations;
  }

  // Signals and clocks differ between ranks, so they agree, in one reduction, on what to do.
  bool carry_on(const Progress& progress) {
    controls_.on_progress(progress);
    const double interval = config_.checkpoint.every_seconds;
    std::array<int, 2> votes{controls_.stop_requested() || controls_.abandoned() ? 1 : 0,
                             interval > 0 && since_checkpoint_.seconds() >= interval ? 1 : 0};
    comm_.allreduce(votes.data(), votes.size(), MPI_INT, MPI_MAX);
    const auto [stop, save] = votes;
    if (stop == 0 && save != 0) try_checkpoint();
    return stop == 0;
  }

  // A checkpoint that cannot be written must cost neither the solve nor its output. Returns its
  // file, which is then empty. The warning is not repeated until one has been written.
  std::filesystem::path try_checkpoint() {
    std::filesystem::path file;
    try {
      file = checkpoint_->write(solver_->state(), writing());
    } catch (const SharedError& error) {
      if (!checkpoint_failed_)
        controls_.on_warning(error.what() + std::string("; going on without this checkpoint"));
    }
    checkpoint_failed_ = file.empty();
    since_checkpoint_ = {};
    return file;
  }

  // Where no output follows, the checkpoint is all that the run leaves, and its failure is an
  // error.
  std::filesystem::path last_checkpoint() {
    const bool output_follows =
        result_.outcome.status != Status::interrupted && !config_.output.file.empty();
    if (output_follows) return try_checkpoint();
    try {
      return checkpoint_->write(solver_->state(), writing());
    } catch (const SharedError& error) {
      return rescue_checkpoint(error.what());
    }
  }

  std::filesystem::path rescue_checkpoint(std::string failure) {
    std::filesystem::path file;
    result_.rescue_folder = rescue(comm_, refuges_of(config_), [&](const auto& folder) {
      try {
        file = checkpoint_->at(folder / config_.checkpoint.file.filename())
                   .write(solver_->state(), writing());
        return true;
      } catch (const SharedError&) {
        return false;
      }
    });
    if (!file.empty()) {
      failure += fmt::format("; the checkpoint was saved in {} on {}", file.string(),
                             io::root_text(comm_, mpi::host_name));
    }
    result_.errors.push_back(failure);
    return file;
  }

  void remove_checkpoint() {
    try {
      const std::filesystem::path kept = checkpoint_->remove_up_to(result_.outcome.iterations);
      if (kept.empty()) return;
      controls_.on_warning(fmt::format(
          "{} is kept for the run that began it, whose tolerances this one does not ensure; "
          "delete it unless that run is to go on",
          kept.string()));
    } catch (const SharedError& error) {
      controls_.on_warning(std::string("cannot remove the checkpoint: ") + error.what());
    }
  }

  void write_results() {
    for (const OperationTime& row : solver_->times()) {
      result_.levels.push_back({row, mpi::over_ranks(comm_, row.seconds)});
    }
    const Status status = result_.outcome.status;
    const bool unfinished = status == Status::interrupted || status == Status::not_converged;
    if (unfinished && checkpoint_ && !abandoned()) result_.checkpoint = last_checkpoint();
    result_.flows = solver_->flows();
    if (status == Status::interrupted || status == Status::diverged) {
      result_.checksum = checksum(comm_, solver_->solution());
      return;
    }

    write_answer(collect_output());
    // Only now is the answer safe without it.
    if (!unfinished && checkpoint_ && result_.errors.empty() && !abandoned()) remove_checkpoint();
  }

  void write_answer(const io::Output& output) {
    const auto sum_up = [&, &u = output.fields.front().field] {
      result_.checksum = checksum(comm_, u);
      if (config_.exact && !wanted(Quantity::error)) measure_error(u);
    };
    if (abandoned() || config_.output.file.empty()) {
      sum_up();
    } else {
      // A checkpoint holds u too.
      const auto refuges =
          result_.checkpoint.empty() ? refuges_of(config_) : std::vector<std::filesystem::path>{};
      result_.output = save_output(comm_, target_, output, writing(), refuges, sum_up);
      result_.rescue_folder = result_.output.rescue_folder;
    }
    for (const auto& errors : {rebuilt_->errors(), result_.output.errors})
      result_.errors.insert(result_.errors.end(), errors.begin(), errors.end());
  }

  // Ends the solver, whose memory then serves the fields that are built again.
  io::Output collect_output() {
    io::Output output{config_.grid,     distribution_.decomposition, {}, {}, result_.outcome,
                      config_.resolved, config_.coordinates};
    const auto add = [&output](Quantity quantity, const std::optional<Field>& field) {
      if (field) output.fields.push_back({std::string(name(quantity)), *field});
    };
    const Field u = solver_->solution();
    add(Quantity::u, u);
    if (wanted(Quantity::residual)) add(Quantity::residual, solver_->residual());
    if (wanted(Quantity::flux)) {
      output.fluxes = {solver_->flux(Side::left), solver_->flux(Side::bottom)};
    }
    if (const auto& regions = problem_.equation.region.field)
      output.fields.push_back({"regions", *regions});
    for (const RegionInput& region : config_.regions) output.region_names.push_back(region.name);
    solver_.reset();
    problem_ = {};

    if (wanted(Quantity::source)) add(Quantity::source, rebuilt_->source());
    if (wanted(Quantity::coefficient)) add(Quantity::coefficient, rebuilt_->coefficient());
    if (config_.exact && wanted(Quantity::error)) add(Quantity::error, measure_error(u));
    return output;
  }

  std::optional<Field> measure_error(const Field& u) {
    std::optional<Field> error = rebuilt_->exact();
    if (!error) return error;
    store_difference(u, *error, *error);
    result_.error = norms_of_numbers(comm_, *error);
    return error;
  }

  const mpi::Communicator& comm_;
  const Config& config_;
  const Distribution& distribution_;
  const RunControls& controls_;
  FieldBuilder builder_{comm_, config_, distribution_.decomposition, datasets()};
  Problem problem_;
  std::optional<RebuiltFields> rebuilt_;
  io::OutputTarget target_;
  std::optional<io::Checkpoint> checkpoint_;
  std::optional<SolverState> saved_;
  std::optional<PoissonSolver> solver_;
  Stopwatch since_checkpoint_;
  bool checkpoint_failed_ = false;
  RunResult result_;
};

}  // namespace

std::vector<std::filesystem::path> files_written(const mpi::Communicator& comm,
                                                 const Config& config) {
  std::vector<std::filesystem::path> files;
  if (!config.output.file.empty()) files = {config.output.file, io::xdmf_path(config.output.file)};
  if (!config.checkpoint.file.empty()) files.push_back(config.checkpoint.file);
  mpi::agree(comm, [&] {
    if (comm.is_root()) std::for_each(files.begin(), files.end(), io::check_plain_file);
  });
  return files;
}

RunResult run(const mpi::Communicator& comm, const Config& config, const Distribution& distribution,
              const RunControls& controls) {
  return RunPhases(comm, config, distribution, controls).run_all();
}

}  // namespace halolab
