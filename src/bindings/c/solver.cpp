#include "solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "halolab/from_input/findings.hpp"
#include "halolab/input/expression.hpp"
#include "halolab/mpi/agree.hpp"
#include "library_call.hpp"

namespace halolab::bindings {
namespace {

constexpr const char* source_name = "f";
constexpr const char* guess_name = "the guess";

// Each thread has its own list, so a forked child may use the solvers of the threads that it lacks.
thread_local std::vector<const Solver*> waiting_for_stop;

AnyArray doubles_for(const Box& box, const char* name, const halolab_array* given) {
  return blamed_on(name, [&] {
    AnyArray array = checked(given);
    require_doubles(array, box);
    return array;
  });
}

bool is_all_finite(const AnyArray& array) {
  const auto is_finite = [](double value) { return std::abs(value) < INFINITY; };
  for (std::size_t row = 0; row < array.rows; ++row) {
    const auto* const first = reinterpret_cast<const double*>(
        static_cast<const std::byte*>(array.data) + row * array.row_bytes);
    // Counting vectorises, and searching does not.
    if (std::cmp_less(std::count_if(first, first + array.columns, is_finite), array.columns))
      return false;
  }
  return true;
}

// Each warning has a line of its own.
std::string warning_about(const Outcome& outcome) {
  std::vector<std::string> lines = warnings_about(outcome);
  if (outcome.status == Status::not_converged || outcome.status == Status::diverged) {
    lines.insert(lines.begin(), fmt::format("the solve ended as {} after {} iterations, with {}",
                                            name(outcome.status), outcome.iterations,
                                            accuracy_text(outcome.accuracy)));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

Report report_of(const Config& config, const Outcome& outcome, Method method, const Flows& flows) {
  Report report{outcome.status,
                {{"iterations", static_cast<double>(outcome.iterations)},
                 {"residual.max", outcome.history.back().residual},
                 {"accuracy.u", outcome.accuracy.u},
                 {"accuracy.flow", outcome.accuracy.flow},
                 {"spoilt_by_roundoff", outcome.spoilt_by_roundoff ? 1.0 : 0.0},
                 {"source_total", outcome.source_total},
                 {"mean_removed", outcome.mean_removed},
                 {"reaction_total", flows.reaction_total}},
                {{"status", std::string(name(outcome.status))},
                 {"method", std::string(name(method))},
                 {"warning", warning_about(outcome)}}};
  for (const Side side : edges)
    report.numbers[fmt::format("outflow.{}", name(side))] = flows.outflow[side];
  for (const auto& [feature, flow] : named_flows(config, flows))
    report.numbers["flows." + feature] = flow;
  return report;
}

}  // namespace

Solver::Solver(const Input& input) : input_(input), session_(comm()) { set_up(input); }

void Solver::update(const Input& changes) {
  require_idle();
  Input changed = input_.changed_by(changes);
  const bool needs_set_up = comm().any(!changes.has_only_forcing() || !session_.is_set_up());
  needs_set_up ? set_up(changed) : change_forcing(changed);
  input_ = std::move(changed);
  report_.reset();
}

// Which sides are periodic bears on the choice of tiles, but the caller's arrays stay put.
Decomposition Solver::tiles_under(const Input& input, const Config& config) const {
  if (!tiles_ || comm().any(!input.asks_for_same_tiles(input_))) return input.tiles(config);
  return {Partition::of_widths(tiles_->x.widths(), periodic_x(config.boundaries)),
          Partition::of_widths(tiles_->y.widths(), periodic_y(config.boundaries)),
          tiles_->rank_map};
}

// Here and in change_forcing, the input stays until all that can throw is done.
void Solver::set_up(const Input& input) {
  const DefaultFloatingPoint arithmetic;
  Config config = input.config();
  Decomposition tiles = tiles_under(input, config);
  session_.set_up([&]() -> RenewableSession::Statement {
    const Distribution distribution = distribute_on(tiles, comm(), config);
    return {distribution, build_problem(comm(), config, distribution, input.arrays()),
            config.solver};
  });
  config_ = std::move(config);
  tiles_ = std::move(tiles);
}

void Solver::change_forcing(const Input& input) {
  const DefaultFloatingPoint arithmetic;
  Config config = input.config();
  rebuild_forcing({input.comm(), config, *tiles_, input.arrays()}, session_.get());
  config_ = std::move(config);
}

void Solver::require_idle() const {
  if (std::count(waiting_for_stop.begin(), waiting_for_stop.end(), this) > 0)
    throw Error(Fault::input, "the solver is in the middle of a solve");
}

// A refusal leaves the last solve's report and fluxes.
void Solver::load(const GivenArrays& given) {
  const FieldBuilder builder{comm(), config_, *tiles_, given};
  const auto fill_from = [&](const char* name) -> Session::Fill {
    const FieldInput input =
        given.by_name.contains(name) ? FieldInput{StoredArray{{}, name}, name} : FieldInput{};
    return [&builder, input](const Field& field, Allowed allowed, const UnusedCells& unused) {
      builder.refill(field, input, allowed, unused);
    };
  };
  const auto guess = given.by_name.find(guess_name);
  const bool has_guess = guess != given.by_name.end();
  if (comm().any(has_guess && !is_all_finite(std::get<AnyArray>(guess->second))))
    session_.get().try_guess(fill_from(guess_name));
  session_.get().load_source(fill_from(source_name));
  report_.reset();
  session_.get().load_guess(fill_from(guess_name),
                            comm().any(has_guess) ? Guess::given : Guess::zero);
}

bool Solver::calls_for_stop(DefaultFloatingPoint& arithmetic) const {
  waiting_for_stop.push_back(this);
  arithmetic.suspend();
  const bool wanted = LibraryCall::call_back(std::function(stop));  // a copy: it may replace itself
  arithmetic.resume();
  waiting_for_stop.pop_back();
  return wanted;
}

const Report& Solver::solve(const halolab_array* f, const halolab_array* guess,
                            const halolab_array* u) {
  require_idle();
  DefaultFloatingPoint arithmetic;
  GivenArrays given;
  AnyArray answer{};
  mpi::agree(comm(), [&] {
    given.by_name.emplace(source_name, doubles_for(tile(), source_name, f));
    answer = doubles_for(tile(), "u", u);
    if (guess != nullptr) given.by_name.emplace(guess_name, doubles_for(tile(), guess_name, guess));
  });
  if (!session_.is_set_up()) set_up(input_);
  load(given);
  const Outcome outcome = session_.get().solve(
      [&](const Progress&) { return !comm().any(calls_for_stop(arithmetic)); });
  PoissonSolver& solved = session_.get().last_solve();
  write_box(to_host(solved.solution()), tile(), answer);
  return report_.emplace(report_of(config_, outcome, solved.method(), solved.flows()));
}

void Solver::evaluate(const std::string& expression, const halolab_array* values) const {
  const DefaultFloatingPoint arithmetic;
  const AnyArray array = doubles_for(tile(), "the values", values);
  const Formula formula{expression, expression_in(config_, expression).data()};
  const HostField field = make_host_field("evaluated", tile(), 0);
  const FieldBuilder builder{comm(), config_, *tiles_, input_.arrays()};
  builder.fill_tile(field, {formula, "the expression"}, Allowed::anything);
  write_box(field, tile(), array);
}

std::vector<std::int16_t> Solver::region_numbers() const {
  if (config_.regions.empty()) return {};
  const HostField regions = to_host(session_.get().problem().equation.region.field.value());
  const auto [columns, rows] = tile();
  std::vector<std::int16_t> numbers;
  numbers.reserve(tile().cells());
  for (int j = rows.begin; j < rows.end; ++j) {
    for (int i = columns.begin; i < columns.end; ++i)
      numbers.push_back(static_cast<std::int16_t>(regions.cells()(i, j)));
  }
  return numbers;
}

const Report& Solver::report() const {
  if (!report_) throw Error(Fault::input, "there is no solve to ask about");
  return *report_;
}

void Solver::write_fluxes(const halolab_array* x, const halolab_array* y) {
  report();
  const DefaultFloatingPoint arithmetic;
  const auto write = [&](Side lower, const char* name, const halolab_array* given) {
    const Box faces = faces_of(tile(), direction_of(lower));
    const Field flux = session_.get().last_solve().flux(lower);
    mpi::agree(input_.comm(),
               [&] { write_box(to_host(flux), faces, doubles_for(faces, name, given)); });
  };
  write(Side::left, "the flux along x", x);
  write(Side::bottom, "the flux along y", y);
}

}  // namespace halolab::bindings
