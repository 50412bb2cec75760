// Flexible conjugate gradients, which allow a preconditioner that is neither symmetric nor linear.
// All three dot products are of z, so they share one reduction and the cycle's last trip through
// memory. The step and the check share the first trip of the next cycle.
#include "halolab/solver/methods/krylov/flexible_cg.hpp"

#include <mutex>
#include <optional>
#include <utility>

#include "halolab/field/exact_sum.hpp"
#include "halolab/solver/methods/geometric/v_cycle.hpp"
#include "halolab/solver/methods/krylov/krylov_residual.hpp"

namespace halolab {
namespace {

// z . r, z . A z and p . A z
template <class Stencils>
struct Products {
  Stencils a;
  Cells z;
  Cells r;
  Cells p;
  double unit;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<double, 3> operator()(int i, int j) const {
    const double a_z = -unit * residual(a(i, j), cross_at(z, i, j), 0.0);
    const double own = unit * z(i, j);
    return {own * (unit * r(i, j)), own * a_z, (unit * p(i, j)) * a_z};
  }
};

struct Step {
  double alpha;  // along the direction
  double beta;   // of the last direction in this one
};

void move_along(const Box& box, Step step, Cells z, Cells p, Cells u) {
  for_each_cell(
      "halolab::cg::direction", box, KOKKOS_LAMBDA(int i, int j) {
        p(i, j) = multiply_add(step.beta, p(i, j), z(i, j));
        u(i, j) = multiply_add(step.alpha, p(i, j), u(i, j));
      });
}

// A p is never stored: arithmetic is cheaper than memory.
template <class Stencils>
Largest update_and_check(const Box& box, double alpha, Cells p, Cells r,
                         ResidualAt<Stencils> check) {
  return reduce_cells<Largest>(
      "halolab::cg::step", box, KOKKOS_LAMBDA(int i, int j, Largest& peak) {
        r(i, j) = multiply_add(alpha, residual(check.a(i, j), cross_at(p, i, j), 0.0), r(i, j));
        peak.add(check(i, j));
      });
}

class FlexibleCg final : public Iteration {
 public:
  FlexibleCg(const MethodContext& context, bool conjugate)
      : Iteration(context.level, context.system),
        pockets_(context.pockets),
        conjugate_(conjugate),
        cycle_(context.aggregation != nullptr ? *context.aggregation
                                              : geometric_.emplace(level_, system_)),
        r_(context),
        p_(level_.new_field("p")),
        z_(level_.new_field("z")) {}

  IterationLimits limits() const override {
    return {.max_iterations = conjugate_ ? 1000 : 5000,
            .pause_every = 1,
            .must_fall_to = 0.9,
            .patience = conjugate_ ? 100 : 250,
            .roundoff_after = 3};  // its residual can rise on the way down
  }

  void reset() override {
    curvature_ = largest_term_ = 0.0;
    has_begun_cycle_ = false;
    unreported_.reset();
  }

  void advance(std::int64_t, int count) override {
    for (int n = 0; n < count; ++n) level_.op().visit([&](const auto& a) { iterate(a); });
  }

  mpi::Located measure() override {
    return unreported_ ? *std::exchange(unreported_, std::nullopt) : Iteration::measure();
  }

  bool can_estimate_error() const override { return !geometric_; }

  double largest_correction(double residual) override {
    if (residual == 0) return 0.0;
    const Field& r = system_.spare;
    store_residual(level_, system_, r);
    pockets_.balance(r);
    has_begun_cycle_ = false;
    cycle_.begin({}, z_, r);
    cycle_.finish(z_, r, 1 / residual, {});
    pockets_.centre(z_);
    return max_magnitude(level_.comm(), z_);
  }

  void expect_end() override { expects_end_ = true; }

  void on_stall(double residual) override {
    if (under_way() && r_.has_left_behind(residual)) reset();
  }

  // Keeping the direction keeps all that the steps so far have learnt of the operator.
  void on_refinement() override {
    if (under_way()) r_.replace_with_true();
    has_begun_cycle_ = false;
  }

  void save(SolverState& state) const override {
    state.numbers["curvature"] = curvature_;
    if (!under_way()) return;
    state.numbers["largest_term"] = largest_term_;
    r_.save(state);
    state.fields["p"] = p_;
  }

  void restore(const SolverState& state) override {
    curvature_ = state.numbers.at("curvature");
    if (!under_way()) return;
    largest_term_ = state.numbers.at("largest_term");
    r_.restore(state);
    copy(state.fields.at("p"), p_, level_.tile());
  }

  std::vector<TimedLevel*> coarse_levels() override { return cycle_.coarse_levels(); }

 private:
  bool under_way() const { return curvature_ > 0; }

  template <class Stencils>
  std::array<double, 3> precondition(const Stencils& a) {
    if (!std::exchange(has_begun_cycle_, false)) {
      r_.centre();
      cycle_.begin({}, z_, r_.field());
    }
    const auto products = [&] {
      return Products<Stencils>{a, z_.cells(), r_.field().cells(), p_.cells(), r_.unit()};
    };
    // The terms usually fall, by up to a factor of 10,000.
    Summation<3> summation("halolab::cg::dots", largest_term_ / 16);
    const Loop dots{1, [&](const Box& box) { summation.add(box, products()); },
                    [&] { level_.exchange(z_); }};
    cycle_.finish(z_, r_.field(), r_.unit(), {dots});
    Sums<3> sums;
    level_.timed(Work::vectors,
                 [&] { sums = summation.finish(level_.comm(), level_.tile(), products()); });
    largest_term_ = sums.largest_term;
    return sums.values;
  }

  template <class Stencils>
  void take(const Step& step, const Stencils& a) {
    const ResidualAt<Stencils> check{a, system_.u.cells(), system_.b.cells()};
    Largest peak;
    std::mutex mutex;
    const auto move = [&](const Box& box) {
      move_along(box, step, z_.cells(), p_.cells(), check.u);
    };
    const auto update = [&](const Box& box) {
      const Largest found =
          update_and_check(box, step.alpha, p_.cells(), r_.field().cells(), check);
      const std::lock_guard lock(mutex);
      peak.join(found);
    };
    const auto exchange = [&] {
      level_.exchange(p_);
      level_.exchange(system_.u);
    };
    const Chain chain{{0, move}, {1, update, exchange}};
    has_begun_cycle_ = !std::exchange(expects_end_, false) && !r_.needs_centring();
    has_begun_cycle_ ? cycle_.begin(chain, z_, r_.field())
                     : run_chain(level_, Work::vectors, chain);
    system_.u_is_zero = false;
    unreported_ =
        locate("halolab::cg::check", peak, level_.tile(), level_.geometry().x.cells, check);
  }

  template <class Stencils>
  void iterate(const Stencils& a) {
    if (!under_way()) {
      r_.start();
      fill(p_, level_.tile(), 0.0);
    }
    const auto [slope, own_curvature, overlap] = precondition(a);
    if (!(own_curvature > 0)) return reset();  // nothing is left to solve

    // If z is all but parallel to the last direction, what is left of it is only rounding.
    double beta = conjugate_ && under_way() ? -overlap / curvature_ : 0.0;
    if (!(own_curvature + beta * overlap > 1e-6 * own_curvature)) beta = 0.0;
    curvature_ = own_curvature + beta * overlap;
    take({slope / curvature_, beta}, a);
  }

  Pockets& pockets_;
  bool conjugate_;
  std::optional<VCycle> geometric_;
  MultigridCycle& cycle_;
  KrylovResidual r_;
  Field p_;
  Field z_;
  double curvature_ = 0.0;     // p . A p, or zero before the first step
  double largest_term_ = 0.0;  // of the last dot products
  bool has_begun_cycle_ = false;
  bool expects_end_ = false;
  std::optional<mpi::Located> unreported_;
};

}  // namespace

std::unique_ptr<Iteration> make_flexible_cg(const MethodContext& context) {
  return std::make_unique<FlexibleCg>(context, /*conjugate=*/true);
}

std::unique_ptr<Iteration> make_steepest_descent(const MethodContext& context) {
  return std::make_unique<FlexibleCg>(context, /*conjugate=*/false);
}

}  // namespace halolab
