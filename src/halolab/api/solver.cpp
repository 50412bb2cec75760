#include "halolab/solver/solver.hpp"

#include <algorithm>
#include <cmath>

#include "halolab/api/domain.hpp"
#include "halolab/field/largest.hpp"
#include "halolab/measure/profile_region.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/solver/needs.hpp"

namespace halolab {
namespace {

void require_sound_options(const SolverOptions& options) {
  require(options.tolerance >= 0 && options.absolute_tolerance >= 0,
          "a tolerance cannot be negative");
  require(options.max_iterations.value_or(0) >= 0, "max_iterations cannot be negative");
  require(options.check_every.value_or(1) >= 1, "check_every must be at least 1");
  const double omega = options.omega.value_or(1.0);
  require(omega > 0 && omega < 2, "omega must lie between 0 and 2");
}

bool is_nowhere_negative(const Field& field) {
  const Cells k = field.cells();
  const auto unless_negative = KOKKOS_LAMBDA(int i, int j) {
    return k(i, j) >= 0 ? k(i, j) : INFINITY;
  };
  return std::isfinite(largest("halolab::api::check_k", field.tile(), unless_negative).value());
}

}  // namespace

struct Solver::Parts {
  Parts(const Domain& whole, double uniform_k, const Array* k, const SolverOptions& options)
      : domain(whole.parts_) {
    const ProfileRegion region("setup");
    const Box tile = domain->tile();
    const int halo =
        std::min(fastest_halo(options, k != nullptr), domain->decomposition.narrowest());
    Equation equation{domain->grid, domain->boundaries, uniform_k, std::nullopt};
    mpi::agree(domain->comm, [&] {
      require_sound_options(options);
      require(uniform_k > 0 && std::isfinite(uniform_k), "k must be positive and finite");
      if (k == nullptr) return;
      equation.varying_k = make_unset_field("k", tile, halo);
      copy(domain->field_of(*k, "k"), *equation.varying_k, tile);
      require(is_nowhere_negative(*equation.varying_k),
              "k must be positive or zero, and finite, in every cell");
    });
    solver.emplace(domain->comm, Distribution{domain->decomposition, halo, {}}, equation, options,
                   make_unset_field("u", tile, halo), make_unset_field("f", tile, halo));
  }

  std::shared_ptr<const Domain::Parts> domain;
  std::optional<PoissonSolver> solver;
};

Solver::Solver(const Domain& domain, double k, const SolverOptions& options)
    : parts_(std::make_unique<Parts>(domain, k, nullptr, options)) {}

Solver::Solver(const Domain& domain, const Array& k, const SolverOptions& options)
    : parts_(std::make_unique<Parts>(domain, 1.0, &k, options)) {}

Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

Outcome Solver::solve(const Array& f, const Array& u, const WallValues& walls) {
  const ProfileRegion region("solve");
  const Domain::Parts& domain = *parts_->domain;
  PoissonSolver& solver = *parts_->solver;
  mpi::agree(domain.comm, [&] {
    copy(domain.field_of(f, "f"), solver.source(), domain.tile());
    copy(domain.field_of(u, "u"), solver.guess(), domain.tile());
  });
  Outcome outcome = solver.solve(walls, Guess::given);
  copy(solver.solution(), domain.field_of(u, "u"), domain.tile());
  finish_kernels();
  return outcome;
}

}  // namespace halolab
