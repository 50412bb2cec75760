#include <fmt/core.h>

#include <cmath>
#include <functional>

#include "halolab/api/model_reader.hpp"
#include "halolab/field/floating_point.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/measure/profile_region.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/session/layout.hpp"
#include "halolab/session/renewable_session.hpp"

namespace halolab {
namespace {

Array array_of(const Field& field, const Box& box) {
  Array array("halolab::flux", box.y.size(), box.x.size());
  copy(field.cells(), Cells::over(array.data(), box), box);
  return array;
}

std::vector<PointSource> named_points(std::vector<PointSource> points) {
  if (points.size() > most_features)
    throw Error(Fault::input, fmt::format("there can be at most {} points", most_features));
  for (std::size_t n = 0; n < points.size(); ++n) {
    require(std::isfinite(points[n].strength), "a point's strength must be finite");
    if (points[n].name.empty()) points[n].name = fmt::format("point {}", n);
  }
  return points;
}

}  // namespace

struct Solver::Parts {
  Parts(std::shared_ptr<const DomainParts> whole, const Model& model, const SolverOptions& chosen,
        const ExchangeOptions& how)
      : domain(std::move(whole)), options(chosen), exchange(how), session(domain->comm) {
    set_up(model);
  }

  void set_up(const Model& model) {
    const DefaultFloatingPoint arithmetic;
    const ProfileRegion region("setup");
    std::optional<RenewableSession::Statement> next;
    session.set_up([&] { return next.emplace(statement_of(model)); });
    statement = std::move(next);
  }

  RenewableSession::Statement statement_of(const Model& model) const {
    mpi::agree(domain->comm, [&] { require(validate_options(options)); });
    ModelReader reader(*domain, model);
    const int halo =
        choose_halo(domain->decomposition, choose_method(options, reader.outline()), exchange.mode);
    const Distribution distribution{domain->decomposition, halo, exchange};
    Problem problem =
        validated_problem(domain->comm, distribution, options, reader, blame_argument);
    if (model.regions) problem.forcing.held = make_unset_field("held", problem.tile, halo);
    return {distribution, std::move(problem), options};
  }

  std::shared_ptr<const DomainParts> domain;
  SolverOptions options;
  ExchangeOptions exchange;
  RenewableSession session;
  std::optional<RenewableSession::Statement> statement;  // to go back to, if an update fails
};

Solver::Solver(const Domain& domain, double k, const SolverOptions& options)
    : Solver(domain, Model{.coefficient = k}, options) {}

Solver::Solver(const Domain& domain, const Array& k, const SolverOptions& options)
    : Solver(domain, Model{.coefficient = k}, options) {}

Solver::Solver(const Domain& domain, const Model& model, const SolverOptions& options, Mode mode,
               Corners corners)
    : parts_(std::make_unique<Parts>(domain.parts_, model, options,
                                     ExchangeOptions{.mode = mode, .corners = corners})) {}

Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

void Solver::update(const Model& model) { parts_->set_up(model); }

Outcome Solver::solve(const Array& f, const Array& u, const WallValues& walls,
                      const CellValues& held, const std::vector<PointSource>& points) {
  const DefaultFloatingPoint arithmetic;
  const ProfileRegion region("solve");
  const DomainParts& domain = *parts_->domain;
  if (!parts_->session.is_set_up()) parts_->session.set_up([&] { return *parts_->statement; });
  Session& session = parts_->session.get();
  Cells answer;
  const auto read_forcing = [&] {
    Forcing forcing{walls, session.problem().forcing.held, named_points(points)};
    answer = domain.cells_of(u, "u");
    if (const auto& regions = session.problem().equation.region.field)
      read_held(domain, *regions, held, forcing.held);
    return forcing;
  };
  session.load_forcing_and_source(read_forcing, blame_argument,
                                  std::bind_front(copy_array, std::cref(domain), f, "f"));
  const auto copy_guess = [&](const Field& field, Allowed allowed, const UnusedCells& unused) {
    mpi::agree(domain.comm, [&] { copy_array(domain, u, "u", field, allowed, unused); });
  };
  // It has an agreement of its own, so that no rank spoils the last answer while another refuses f.
  session.load_guess(copy_guess, Guess::given);
  Outcome outcome = session.solve();
  copy(session.last_solve().solution().cells(), answer, domain.tile());
  finish_kernels();
  return outcome;
}

Flows Solver::flows() const {
  const DefaultFloatingPoint arithmetic;
  return parts_->session.get().last_solve().flows();
}

Fluxes Solver::fluxes() const {
  const DefaultFloatingPoint arithmetic;
  const Box tile = parts_->domain->tile();
  PoissonSolver& solver = parts_->session.get().last_solve();
  Fluxes fluxes{array_of(solver.flux(Side::left), faces_of(tile, Along::x)),
                array_of(solver.flux(Side::bottom), faces_of(tile, Along::y))};
  finish_kernels();
  return fluxes;
}

}  // namespace halolab
