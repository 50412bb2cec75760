// Conjugate gradients without a preconditioner, as Hestenes and Stiefel gave them.
#include <cmath>

#include "halolab/field/exact_sum.hpp"
#include "halolab/solver/assembly/spectrum.hpp"
#include "halolab/solver/kernels/cost.hpp"
#include "halolab/solver/methods/krylov/krylov.hpp"
#include "halolab/solver/methods/krylov/krylov_residual.hpp"

namespace halolab {
namespace {

constexpr int steps_a_check = 16;

Sum squared_length(const Level& level, Cells r, double unit, double expected) {
  const auto term = KOKKOS_LAMBDA(int i, int j) { return (unit * r(i, j)) * (unit * r(i, j)); };
  return exact_sum("halolab::cg::dot", level.comm(), level.tile(), term, expected);
}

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

class PlainCg final : public Iteration {
 public:
  explicit PlainCg(const MethodContext& context)
      : Iteration(context.level, context.system),
        rate_(std::sqrt(context.spectral_gap / context.material.slowdown())),
        r_(context),
        p_(level_.new_field("p")) {}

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

  void on_stall(double residual) override {
    if (under_way() && r_.has_left_behind(residual)) reset();
  }

  // Keeping the direction keeps all that the steps so far have learnt of the operator. But one that
  // was made for a far smaller residual than the true one would swamp every later direction.
  void on_refinement() override {
    if (!under_way()) return;
    r_.replace_with_true();
    const Sum rho = squared_length(level_, r_.field().cells(), r_.unit(), rho_.largest_term);
    if (rho.value > 1e4 * rho_.value) reset();
  }

  void save(SolverState& state) const override {
    state.numbers = {{"rho", rho_.value},
                     {"largest_rho_term", rho_.largest_term},
                     {"largest_curvature_term", curvature_.largest_term}};
    if (!under_way()) return;
    r_.save(state);
    state.fields["p"] = p_;
  }

  void restore(const SolverState& state) override {
    rho_ = {state.numbers.at("rho"), state.numbers.at("largest_rho_term")};
    curvature_ = {0.0, state.numbers.at("largest_curvature_term")};
    if (!under_way()) return;
    r_.restore(state);
    copy(state.fields.at("p"), p_, level_.tile());
  }

 private:
  bool under_way() const { return rho_.value > 0; }

  void choose_direction() {
    if (!under_way()) r_.start();
    r_.centre();
    const Field& r = r_.field();
    Sum rho;
    level_.timed(Work::vectors,
                 [&] { rho = squared_length(level_, r.cells(), r_.unit(), rho_.largest_term); });
    level_.compute_and_exchange(Work::vectors, p_, [&](const Box& part) {
      if (!under_way()) return copy(r, p_, part);
      update_direction(part, r.cells(), rho.value / rho_.value, p_.cells());
    });
    rho_ = rho;
  }

  void step() {
    choose_direction();
    level_.op().visit([&](const auto& a) {
      level_.timed(Work::vectors, [&] {
        curvature_ = curvature_along(level_, a, p_.cells(), r_.unit(), curvature_.largest_term);
      });
      if (curvature_.value <= 0) return reset();  // nothing is left to solve
      level_.compute(Work::vectors, [&] {
        take_step(level_.tile(), a, rho_.value / curvature_.value, p_.cells(), system_.u.cells(),
                  r_.field().cells());
      });
    });
    system_.u_is_zero = false;
  }

  double rate_;  // of the slowest error
  KrylovResidual r_;
  Field p_;
  Sum rho_;        // r . r, or zero before the first step
  Sum curvature_;  // p . A p
};

std::unique_ptr<Iteration> make_plain_cg(const MethodContext& context) {
  return std::make_unique<PlainCg>(context);
}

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
          .make = make_plain_cg};
}

}  // namespace halolab
