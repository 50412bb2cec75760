#include <algorithm>
#include <array>
#include <utility>

#include "halolab/from_input/findings.hpp"
#include "halolab/io/files.hpp"
#include "halolab/io/input_data.hpp"
#include "workloads/poisson/answer.hpp"
#include "workloads/poisson/poisson.hpp"
#include "workloads/poisson/progress.hpp"
#include "workloads/poisson/rebuilt_fields.hpp"
#include "workloads/poisson/saving.hpp"

namespace halolab::app {
namespace {

class PoissonRun final : public Run {
 public:
  PoissonRun(const Config& config, const RunContext& context)
      : config_(config), context_(context) {}

  void read_input() override {
    target_ = {config_.output.file, io::time_written(config_.output.file)};
    problem_ = build_problem(comm_, config_, distribution_, datasets());
    rebuilt_.emplace(builder_, problem_);
    if (config_.checkpoint.file.empty()) return;
    checkpoints_.emplace(config_, context_, problem_, target_, since_start_);
    saved_ = checkpoints_->start(target_, result_);
  }

  void set_up() override {
    if (checkpoints_) {
      checkpoints_->note_start(result_.restarted_at);
    } else if (context_.flags.restart) {
      context_.job.note("Starting afresh, as there is no checkpoint.file");
    }
    SolverOptions options = config_.solver;
    if (checkpoints_) options.method = checkpoints_->method();
    const Acceptance accepted = accept_equation(comm_, distribution_, problem_.equation, options);
    session_.emplace(comm_, distribution_, std::exchange(problem_, {}), accepted);
    answer_.method = session_->solver().method();
    answer_.singular = session_->solver().singular();
  }

  void iterate() override {
    ProgressLine line(context_.job);
    since_checkpoint_ = {};
    std::int64_t max_iterations = 0;
    const Observer observer = [&](const Progress& progress) {
      max_iterations = progress.max_iterations;
      if (!context_.abandoned()) line.update(progress);
      return carry_on();
    };
    answer_.outcome = session_->solve(observer, std::exchange(saved_, {}));
    result_.status = answer_.outcome.status;
    result_.iterations = answer_.outcome.iterations;
    result_.warnings = warnings_about(answer_.outcome);
    answer_.stagnated =
        result_.status == Status::not_converged && result_.iterations < max_iterations;
  }

  RunResult finish() override {
    PoissonSolver& solver = session_->last_solve();
    result_.levels = solver.times();
    const Status status = result_.status;
    const bool unfinished = status == Status::interrupted || status == Status::not_converged;
    if (unfinished && checkpoints_ && !abandoned()) checkpoints_->write_last(solver, result_);
    answer_.flows = solver.flows();
    if (status == Status::interrupted || status == Status::diverged) {
      result_.checksum = checksum(comm_, solver.solution());
    } else {
      write_output(collect_output());
      // Only now is the answer safe without the checkpoint.
      if (!unfinished && checkpoints_ && result_.errors.empty() && !abandoned())
        checkpoints_->remove(result_.iterations);
    }
    describe(answer_, config_, distribution_.decomposition, result_);
    return result_;
  }

 private:
  bool wanted(Quantity quantity) const {
    return !config_.output.file.empty() && config_.output.has(quantity);
  }
  bool abandoned() const { return comm_.any(context_.abandoned()); }

  // Signals and clocks differ between ranks, so they agree, in one reduction, on what to do.
  bool carry_on() {
    const double interval = config_.checkpoint.every_seconds;
    std::array<int, 2> votes{context_.stop_wanted() ? 1 : 0,
                             interval > 0 && since_checkpoint_.seconds() >= interval ? 1 : 0};
    comm_.allreduce(votes.data(), votes.size(), MPI_INT, MPI_MAX);
    const auto [stop, save] = votes;
    if (stop == 0 && save != 0) {
      checkpoints_->try_write(session_->solver());
      since_checkpoint_ = {};
    }
    return stop == 0;
  }

  void write_output(const io::Output& output) {
    const auto sum_up = [&, &u = output.fields.front().field] {
      result_.checksum = checksum(comm_, u);
      if (config_.exact && !wanted(Quantity::error)) measure_error(u);
    };
    if (abandoned() || config_.output.file.empty()) return sum_up();
    save_output(comm_, config_, target_, output, sum_up, result_);
  }

  // Ends the session, whose memory then serves the fields that are built again.
  io::Output collect_output() {
    io::Output output{positions_of(config_), distribution_.decomposition, {}, {}, answer_.outcome,
                      config_.resolved};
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

    const auto add_rebuilt = [&](Quantity quantity) {
      if (wanted(quantity)) add(quantity, rebuilt_->build_again(quantity, result_.errors));
    };
    add_rebuilt(Quantity::source);
    if (uses_cell_coefficient(config_)) add_rebuilt(Quantity::coefficient);
    for (const Along along : both_directions) {
      if (!wanted(Quantity::coefficient) || !component(config_.face_coefficient, along)) continue;
      if (const auto k = rebuilt_->build_again(along, result_.errors))
        output.fields.push_back({face_coefficient_name(along), *k, along});
    }
    if (config_.exact && wanted(Quantity::error)) add(Quantity::error, measure_error(u));
    return output;
  }

  std::optional<Field> measure_error(const Field& u) {
    std::optional<Field> error = rebuilt_->build_again(Quantity::error, result_.errors);
    if (!error) return error;
    store_difference(u, *error, *error);
    answer_.error = error_norms(comm_, *error, config_.outline());
    return error;
  }

  const Config& config_;
  const RunContext context_;
  const mpi::Communicator& comm_ = context_.job.comm();
  const Distribution& distribution_ = context_.distribution;
  FieldBuilder builder_{comm_, config_, distribution_.decomposition, datasets()};
  Problem problem_;  // until the session takes it
  std::optional<RebuiltFields> rebuilt_;
  io::OutputTarget target_;
  std::optional<RunCheckpoints> checkpoints_;
  std::optional<SolverState> saved_;
  std::optional<Session> session_;
  Stopwatch since_start_;
  Stopwatch since_checkpoint_;
  Answer answer_;
  RunResult result_;
};

}  // namespace

std::unique_ptr<Run> Poisson::start_run(const RunContext& context) const {
  const std::filesystem::path& output = config().output.file;
  std::vector<std::filesystem::path> files;
  if (!output.empty()) files = {output, io::xdmf_path(output)};
  if (!config().checkpoint.file.empty()) files.push_back(config().checkpoint.file);
  context.job.on_root([&] { std::for_each(files.begin(), files.end(), io::check_plain_file); });
  files.emplace_back(context.flags.trace.file);
  context.job.check_targets(files, config());
  return std::make_unique<PoissonRun>(config(), context);
}

}  // namespace halolab::app
