// Conjugate gradients, plain or preconditioned by a symmetric V-cycle.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <optional>

#include "halolab/field/exact_sum.hpp"
#include "halolab/field/statistics.hpp"
#include "halolab/solver/methods/iteration.hpp"
#include "halolab/solver/multigrid/hierarchy.hpp"
#include "halolab/solver/needs.hpp"
#include "halolab/solver/operator/spectrum.hpp"

namespace halolab {
namespace {

Sum dot_product(const Level& level, Cells a, Cells b, double unit, double expected) {
  const auto term = KOKKOS_LAMBDA(int i, int j) { return (unit * a(i, j)) * (unit * b(i, j)); };
  return exact_sum("halolab::cg::dot", level.comm(), level.tile(), term, expected);
}

void turn_direction(const Box& box, Cells z, double beta, Cells p) {
  for_each_cell(
      "halolab::cg::direction", box,
      KOKKOS_LAMBDA(int i, int j) { p(i, j) = multiply_add(beta, p(i, j), z(i, j)); });
}

// A p is computed twice rather than stored: arithmetic is cheaper than memory.
template <class Stencils>
Sum curvature_along(const Level& level, const Stencils& a, Cells p, double unit, double expected) {
  const auto term = KOKKOS_LAMBDA(int i, int j) {
    return (unit * p(i, j)) * (-unit * residual(a(i, j), cross_at(p, i, j), 0.0));
  };
  return exact_sum("halolab::cg::curvature", level.comm(), level.tile(), term, expected);
}

template <class Stencils>
void take_step(const Box& box, const Stencils& a, double alpha, Cells p, Cells u, Cells r) {
  for_each_cell(
      "halolab::cg::step", box, KOKKOS_LAMBDA(int i, int j) {
        u(i, j) = multiply_add(alpha, p(i, j), u(i, j));
        r(i, j) = multiply_add(alpha, residual(a(i, j), cross_at(p, i, j), 0.0), r(i, j));
      });
}

class ConjugateGradients final : public Iteration {
 public:
  explicit ConjugateGradients(const MethodContext& context)
      : Iteration(context.level, context.system),
        material_(context.material),
        r_(level_.new_field("r")),
        p_(level_.new_field("p")) {
    if (context.options.preconditioner == Preconditioner::none) return;
    hierarchy_.emplace(level_, Prolongation::constant, material_.typical_k());
    z_ = level_.new_field("z");
  }

  Pace pace() const override {
    const double gap = hierarchy_ ? 0.01 : spectral_gap(level_.geometry(), material_.typical_k());
    const double rate = std::sqrt(gap / material_.contrast());
    const int between_checks = iterations_a_check(Method::cg, hierarchy_.has_value());
    return {.max_iterations = iterations_for(60, rate),
            .check_every = between_checks,
            .pause_every = between_checks,
            .must_fall_to = 0.9,
            .patience = iterations_for(10, rate),
            .roundoff_after = 8};  // its residual often rises on the way down
  }

  void reset() override { rho_ = curvature_ = {}; }

  void advance(std::int64_t, int count) override {
    for (int n = 0; n < count; ++n) step();
  }

  // Near round-off, the recurrence's residual goes on falling while the true one does not.
  void on_stall(double residual) override {
    if (under_way() && max_magnitude(level_.comm(), r_) < residual / 2) reset();
  }

  // Keeping the direction keeps all that the steps so far have learnt of the operator.
  void on_refinement() override {
    if (under_way()) store_residual(level_, system_, r_);
  }

  void save(SolverState& state) const override {
    state.numbers = {{"unit", unit_},
                     {"rho", rho_.value},
                     {"largest_rho_term", rho_.largest_term},
                     {"largest_curvature_term", curvature_.largest_term}};
    if (under_way()) state.fields.insert({{"r", r_}, {"p", p_}});
  }

  void restore(const SolverState& state) override {
    unit_ = state.numbers.at("unit");
    rho_ = {state.numbers.at("rho"), state.numbers.at("largest_rho_term")};
    curvature_ = {0.0, state.numbers.at("largest_curvature_term")};
    if (!under_way()) return;
    copy(state.fields.at("r"), r_, level_.tile());
    copy(state.fields.at("p"), p_, level_.tile());
  }

  std::vector<Level*> coarse_levels() override {
    return hierarchy_ ? hierarchy_->coarse_levels() : std::vector<Level*>{};
  }

 private:
  bool under_way() const { return rho_.value > 0; }

  const Field& preconditioned_residual() {
    // No step can remove a mean that rounding leaves in r, and trying would wreck u.
    if (level_.geometry().singular()) {
      level_.timed(Work::vectors, [&] { remove_mean(level_.comm(), r_, r_); });
    }
    if (!hierarchy_) return r_;
    System correction{
        .u = z_, .spare = system_.spare, .b = r_, .u_is_zero = true, .b_lacks_halo = true};
    hierarchy_->v_cycle(correction);
    system_.spare = correction.spare;
    return z_ = correction.u;
  }

  void choose_direction() {
    if (!under_way()) {
      store_residual(level_, system_, r_);
      unit_ = 1 / std::max(max_magnitude(level_.comm(), r_), DBL_MIN);
    }
    const Field& z = preconditioned_residual();
    Sum rho;
    level_.timed(Work::vectors, [&] {
      rho = dot_product(level_, r_.cells(), z.cells(), unit_, rho_.largest_term);
    });
    level_.compute_and_exchange(Work::vectors, p_, [&](const Box& part) {
      if (!under_way()) return copy(z, p_, part);
      turn_direction(part, z.cells(), rho.value / rho_.value, p_.cells());
    });
    rho_ = rho;
  }

  void step() {
    choose_direction();
    level_.op().visit([&](const auto& a) {
      level_.timed(Work::vectors, [&] {
        curvature_ = curvature_along(level_, a, p_.cells(), unit_, curvature_.largest_term);
      });
      if (curvature_.value <= 0) return reset();  // nothing is left to solve
      level_.compute(Work::vectors, [&] {
        take_step(level_.tile(), a, rho_.value / curvature_.value, p_.cells(), system_.u.cells(),
                  r_.cells());
      });
    });
    system_.u_is_zero = false;
  }

  Material material_;
  std::optional<Hierarchy> hierarchy_;
  Field r_;
  Field p_;
  Field z_;
  double unit_ = 1.0;  // scales the factors of dot products, which could overflow or underflow
  Sum rho_;            // r . z, or zero before the first step
  Sum curvature_;      // p . A p
};

}  // namespace

std::unique_ptr<Iteration> make_cg(const MethodContext& context) {
  return std::make_unique<ConjugateGradients>(context);
}

}  // namespace halolab
