// Conjugate gradients without a preconditioner, as Hestenes and Stiefel gave them.
#include <cmath>

#include "halolab/field/exact_sum.hpp"
#include "halolab/solver/kernels/cost.hpp"
#include "halolab/solver/methods/krylov/krylov_iteration.hpp"
#include "halolab/solver/methods/method_spec.hpp"

namespace halolab {
namespace {

constexpr int steps_a_check = 16;

void update_direction(const Box& box, Cells r, double beta, Cells p) {
  for_each_cell(
      "halolab::cg::direction", box,
      KOKKOS_LAMBDA(int i, int j) { p(i, j) = multiply_add(beta, p(i, j), r(i, j)); });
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

class PlainCg final : public KrylovIteration {
 public:
  explicit PlainCg(const MethodContext& context)
      : KrylovIteration(context),
        rate_(std::sqrt(context.spectral_gap / context.material.slowdown())) {}

  IterationLimits limits() const override {
    return {.max_iterations = iterations_for(60, rate_),
            .pause_every = steps_a_check,
            .must_fall_to = 0.9,
            .patience = iterations_for(10, rate_),
            .roundoff_after = 8};  // its residual often rises on the way down
  }

  void reset() override { rho_ = curvature_ = {}; }

  void advance(std::int64_t, int count) override {
    for (int n = 0; n < count; ++n) step();
  }

  // A direction that was made for a far smaller residual than the true one would swamp all later
  // ones.
  void on_refinement() override {
    if (!under_way()) return;
    replace_residual();
    if (dot_with_r(r_, rho_.largest_term).value > 1e4 * rho_.value) reset();
  }

  void save(SolverState& state) const override {
    state.numbers = {{"rho", rho_.value},
                     {"largest_rho_term", rho_.largest_term},
                     {"largest_curvature_term", curvature_.largest_term}};
    if (under_way()) save_vectors(state);
  }

  void restore(const SolverState& state) override {
    rho_ = {state.numbers.at("rho"), state.numbers.at("largest_rho_term")};
    curvature_ = {0.0, state.numbers.at("largest_curvature_term")};
    if (under_way()) restore_vectors(state);
  }

 private:
  bool under_way() const override { return rho_.value > 0; }

  // Returns the slope along it.
  double choose_direction() {
    if (!under_way()) start_residual();
    centre_residual();
    const Sum rho = dot_with_r(r_, rho_.largest_term);
    const double beta = under_way() ? rho.value / rho_.value : 0.0;
    level_.compute_and_exchange(Work::vectors, p_, [&](const Box& part) {
      if (!under_way()) return copy(r_, p_, part);
      update_direction(part, r_.cells(), beta, p_.cells());
    });
    rho_ = rho;
    return rho.value + take_slope_along_p(beta);
  }

  void step() {
    const double slope = choose_direction();
    level_.op().visit_in_rows([&](const auto& a) {
      level_.timed(Work::vectors, [&] {
        curvature_ = curvature_along(level_, a, p_.cells(), unit_, curvature_.largest_term);
      });
      if (curvature_.value <= 0) return reset();  // nothing is left to solve
      level_.compute(Work::vectors, [&] {
        take_step(level_.tile(), a, slope / curvature_.value, p_.cells(), system_.u.cells(),
                  r_.cells());
      });
    });
    system_.u_is_zero = false;
  }

  double rate_;    // of the slowest error
  Sum rho_;        // r . r, or zero before the first step
  Sum curvature_;  // p . A p
};

MethodMemory plain_cg_memory(const SolverShape& shape) {
  return {.touches_spare = !shape.can_work_in_place(), .own = shape.fields(2)};
}

// It has two dot products, a new direction and a step. A singular residual also loses its mean.
void count_plain_cg(const Geometry& geometry, int steps, IterationWork& work) {
  WorkCounter finest(geometry, work.levels.front());
  finest.residual(1.0 / steps);
  finest.loops(/*passes=*/3.5, /*updates=*/8);
  work.reductions += geometry.singular() ? 3 : 2;
}

}  // namespace

MethodSpec plain_cg() {
  return {.name = Method::cg,
          .halo = 1,
          .check_every = steps_a_check,
          .saved_fields = 3,
          .memory = plain_cg_memory,
          .count_work = count_plain_cg,
          .make = make_iteration<PlainCg>};
}

}  // namespace halolab
