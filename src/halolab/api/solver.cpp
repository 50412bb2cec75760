#include "halolab/solver/solver.hpp"

#include <fmt/core.h>

#include "halolab/api/equation.hpp"
#include "halolab/field/floating_point.hpp"
#include "halolab/measure/profile_region.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

Array array_of(const Field& field, const Box& box) {
  Array array("halolab::flux", box.y.size(), box.x.size());
  copy(field.cells(), Cells::over(array.data(), box), box);
  return array;
}

}  // namespace

struct Solver::Parts {
  Parts(std::shared_ptr<const DomainParts> whole, const Model& model, const SolverOptions& chosen,
        Mode exchange_mode)
      : domain(std::move(whole)),
        options(chosen),
        mode(exchange_mode),
        has_axis(model.geometry == Coordinates::axisymmetric && domain->grid.x.lower == 0) {
    const DefaultFloatingPoint arithmetic;
    const ProfileRegion region("setup");
    mpi::agree(domain->comm, [&] { require(validate_options(options)); });
    const Equation equation = equation_of(*domain, model, options);
    const Box tile = domain->tile();
    const int halo = halo_for(*domain, options, equation.kind());
    regions = equation.region.field;
    if (regions) held = make_unset_field("held", tile, halo);
    solver.emplace(domain->comm, Distribution{domain->decomposition, halo, {.mode = mode}},
                   equation, options, make_unset_field("u", tile, halo),
                   make_unset_field("f", tile, halo));
  }

  PoissonSolver& solved() {
    require(has_solved, "there is no solve to ask about");
    return *solver;
  }

  std::shared_ptr<const DomainParts> domain;
  SolverOptions options;
  Mode mode;
  bool has_axis;
  std::optional<Field> regions;
  Field held;
  std::optional<PoissonSolver> solver;
  bool has_solved = false;
};

Solver::Solver(const Domain& domain, double k, const SolverOptions& options)
    : Solver(domain, Model{.coefficient = k}, options) {}

Solver::Solver(const Domain& domain, const Array& k, const SolverOptions& options)
    : Solver(domain, Model{.coefficient = k}, options) {}

Solver::Solver(const Domain& domain, const Model& model, const SolverOptions& options, Mode mode)
    : parts_(std::make_unique<Parts>(domain.parts_, model, options, mode)) {}

Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

void Solver::update(const Model& model) {
  parts_ = std::make_unique<Parts>(parts_->domain, model, parts_->options, parts_->mode);
}

Outcome Solver::solve(const Array& f, const Array& u, const WallValues& walls,
                      const CellValues& held, const std::vector<PointSource>& points) {
  const DefaultFloatingPoint arithmetic;
  const ProfileRegion region("solve");
  const DomainParts& domain = *parts_->domain;
  PoissonSolver& solver = *parts_->solver;
  Cells source;
  Cells iterate;
  mpi::agree(domain.comm, [&] {
    require_sound(domain, parts_->has_axis, walls, points);
    source = domain.cells_of(f, "f");
    iterate = domain.cells_of(u, "u");
  });
  if (parts_->regions) hold_regions(domain, *parts_->regions, held, parts_->held);
  // Up to here, a refusal leaves the last solve's flows and fluxes.
  parts_->has_solved = false;
  copy(source, solver.source().cells(), domain.tile());
  copy(iterate, solver.guess().cells(), domain.tile());
  Forcing forcing{walls, parts_->held, points};
  for (int n = 0; n < std::ssize(points); ++n) {
    if (points[n].name.empty()) forcing.points[n].name = fmt::format("point {}", n);
  }
  Outcome outcome = solver.solve(forcing, Guess::given);
  copy(solver.solution().cells(), iterate, domain.tile());
  finish_kernels();
  parts_->has_solved = true;
  return outcome;
}

Flows Solver::flows() const {
  const DefaultFloatingPoint arithmetic;
  return parts_->solved().flows();
}

Fluxes Solver::fluxes() const {
  const DefaultFloatingPoint arithmetic;
  const auto [x, y] = parts_->domain->tile();
  Fluxes fluxes{array_of(parts_->solved().flux(Side::left), {{x.begin, x.end + 1}, y}),
                array_of(parts_->solved().flux(Side::bottom), {x, {y.begin, y.end + 1}})};
  finish_kernels();
  return fluxes;
}

}  // namespace halolab
