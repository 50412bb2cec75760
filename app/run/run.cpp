#include "run/run.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "halolab/field/for_each_cell.hpp"
#include "halolab/field/statistics.hpp"
#include "halolab/from_input/build_problem.hpp"
#include "halolab/io/files.hpp"
#include "halolab/io/input_data.hpp"
#include "halolab/io/output.hpp"
#include "halolab/measure/profile_region.hpp"
#include "halolab/mpi/agree.hpp"
#include "run/checkpoints.hpp"
#include "run/fingerprint.hpp"
#include "run/rebuilt_fields.hpp"

namespace halolab {
namespace {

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

  bool wanted(Quantity quantity) const {
    return !config_.output.file.empty() && config_.output.has(quantity);
  }
  bool abandoned() const { return comm_.any(controls_.abandoned()); }

  void read_input() {
    target_ = {config_.output.file, io::time_written(config_.output.file)};
    problem_ = build_problem(comm_, config_, distribution_, datasets());
    rebuilt_.emplace(builder_, problem_);
    if (!config_.checkpoint.file.empty()) {
      checkpoints_.emplace(comm_, config_, controls_, distribution_.decomposition,
                           fingerprint_of(comm_, config_, problem_), target_);
      if (controls_.restart) saved_ = checkpoints_->restart(distribution_.halo, target_);
      if (saved_) result_.restarted_at = saved_->iterations;
    }
    controls_.on_start(checkpoints_ ? checkpoints_->start(result_.restarted_at) : RunStart{});
  }

  void set_up() {
    session_.emplace(comm_, distribution_, std::exchange(problem_, {}), config_.solver);
    result_.singular = session_->solver().singular();
    result_.method = session_->solver().method();
  }

  void solve() {
    since_checkpoint_ = {};
    std::int64_t max_iterations = 0;
    const Observer observer = [&](const Progress& progress) {
      max_iterations = progress.max_iterations;
      return carry_on(progress);
    };
    if (controls_.trace != nullptr) controls_.trace->start_section();
    result_.outcome = session_->solve(observer, saved_);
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
    if (stop == 0 && save != 0) {
      checkpoints_->try_write(session_->solver());
      since_checkpoint_ = {};
    }
    return stop == 0;
  }

  void write_results() {
    PoissonSolver& solver = session_->last_solve();
    for (const OperationTime& row : solver.times()) {
      result_.levels.push_back({row, mpi::over_ranks(comm_, row.seconds)});
    }
    const Status status = result_.outcome.status;
    const bool unfinished = status == Status::interrupted || status == Status::not_converged;
    if (unfinished && checkpoints_ && !abandoned()) checkpoints_->write_last(solver, result_);
    result_.flows = solver.flows();
    if (status == Status::interrupted || status == Status::diverged) {
      result_.checksum = checksum(comm_, solver.solution());
      return;
    }

    write_answer(collect_output());
    // Only now is the answer safe without it.
    if (!unfinished && checkpoints_ && result_.errors.empty() && !abandoned())
      checkpoints_->remove(result_.outcome.iterations);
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
      result_.output = save_output(comm_, target_, output, writing_of(config_), refuges, sum_up);
      result_.rescue_folder = result_.output.rescue_folder;
    }
    for (const auto& errors : {rebuilt_->errors(), result_.output.errors})
      result_.errors.insert(result_.errors.end(), errors.begin(), errors.end());
  }

  // Ends the session, whose memory then serves the fields that are built again.
  io::Output collect_output() {
    io::Output output{config_.grid,     distribution_.decomposition, {}, {}, result_.outcome,
                      config_.resolved, config_.coordinates};
    const auto add = [&output](Quantity quantity, const std::optional<Field>& field) {
      if (field) output.fields.push_back({std::string(name(quantity)), *field});
    };
    PoissonSolver& solver = session_->last_solve();
    const Field u = solver.solution();
    add(Quantity::u, u);
    if (wanted(Quantity::residual)) add(Quantity::residual, solver.residual());
    if (wanted(Quantity::flux)) {
      output.fluxes = {solver.flux(Side::left), solver.flux(Side::bottom)};
    }
    if (const auto& regions = session_->problem().equation.region.field)
      output.fields.push_back({"regions", *regions});
    for (const RegionInput& region : config_.regions) output.region_names.push_back(region.name);
    session_.reset();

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
  Problem problem_;  // until the session takes it
  std::optional<RebuiltFields> rebuilt_;
  io::OutputTarget target_;
  std::optional<RunCheckpoints> checkpoints_;
  std::optional<SolverState> saved_;
  std::optional<Session> session_;
  Stopwatch since_checkpoint_;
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
