// Flexible conjugate gradients, which allow a preconditioner that is neither symmetric nor linear.
// All three dot products are of z, so they share one reduction and the cycle's last trip through
// memory. The step and the check share the first trip of the next cycle.
#include <mutex>
#include <optional>
#include <utility>

#include "halolab/field/exact_sum.hpp"
#include "halolab/solver/methods/aggregation/hierarchy.hpp"
#include "halolab/solver/methods/geometric/hierarchy.hpp"
#include "halolab/solver/methods/krylov/krylov_iteration.hpp"
#include "halolab/solver/methods/method_spec.hpp"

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

class FlexibleCg final : public KrylovIteration {
 public:
  // Its cycle is the context's aggregation if there is one, and otherwise geometric.
  FlexibleCg(const MethodContext& context, bool conjugate)
      : KrylovIteration(context),
        conjugate_(conjugate),
        cycle_(context.aggregation != nullptr ? *context.aggregation
                                              : geometric_.emplace(level_, system_)),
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

  // Keeping the direction keeps all that the steps so far have learnt of the operator.
  void on_refinement() override {
    if (under_way()) store_residual(level_, system_, r_);
    has_begun_cycle_ = false;
  }

  void save(SolverState& state) const override {
    state.numbers["curvature"] = curvature_;
    if (!under_way()) return;
    state.numbers["largest_term"] = largest_term_;
    save_vectors(state);
  }

  void restore(const SolverState& state) override {
    curvature_ = state.numbers.at("curvature");
    if (!under_way()) return;
    largest_term_ = state.numbers.at("largest_term");
    restore_vectors(state);
  }

  std::vector<TimedLevel*> coarse_levels() override { return cycle_.coarse_levels(); }

 private:
  bool under_way() const override { return curvature_ > 0; }

  template <class Stencils>
  std::array<double, 3> precondition(const Stencils& a) {
    if (!std::exchange(has_begun_cycle_, false)) {
      centre_residual();
      cycle_.begin({}, z_, r_);
    }
    const auto products = [&] {
      return Products<Stencils>{a, z_.cells(), r_.cells(), p_.cells(), unit_};
    };
    // The terms usually fall, by up to a factor of 10,000.
    Summation<3> summation("halolab::cg::dots", largest_term_ / 16);
    const Loop dots{1, [&](const Box& box) { summation.add(box, products()); },
                    [&] { level_.exchange(z_); }};
    cycle_.finish(z_, r_, unit_, {dots});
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
      const Largest found = update_and_check(box, step.alpha, p_.cells(), r_.cells(), check);
      const std::lock_guard lock(mutex);
      peak.join(found);
    };
    const auto exchange = [&] {
      level_.exchange(p_);
      level_.exchange(system_.u);
    };
    const Chain chain{{0, move}, {1, update, exchange}};
    has_begun_cycle_ = !std::exchange(expects_end_, false) && !pockets_.have_null_space();
    has_begun_cycle_ ? cycle_.begin(chain, z_, r_) : run_chain(level_, Work::vectors, chain);
    system_.u_is_zero = false;
    unreported_ =
        locate("halolab::cg::check", peak, level_.tile(), level_.geometry().x.cells, check);
  }

  template <class Stencils>
  void iterate(const Stencils& a) {
    if (!under_way()) {
      start_residual();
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

  bool conjugate_;
  std::optional<GeometricHierarchy> geometric_;
  MultigridCycle& cycle_;
  Field z_;
  double curvature_ = 0.0;     // p . A p, or zero before the first step
  double largest_term_ = 0.0;  // of the last dot products
  bool has_begun_cycle_ = false;
  bool expects_end_ = false;
};

constexpr int vectors_of_cg = 3;  // r, p and z

// The dot products share a reduction. A singular residual also loses its mean.
void count_cg_step(const Geometry& geometry, IterationWork& work) {
  WorkCounter(geometry, work.levels.front())
      .chains(/*exchanges=*/3, /*passes=*/3.5, /*updates=*/10);
  work.reductions += geometry.singular() ? 2 : 1;
}

MethodMemory memory_with_geometric(const SolverShape& shape) {
  return {.touches_spare = !shape.can_work_in_place(),
          .own = shape.fields(vectors_of_cg) + geometric_footprint(shape),
          .scratch = wavefront_footprint(shape, /*half_sweeps=*/4)};
}

void count_with_geometric(const Geometry& geometry, int, IterationWork& work) {
  count_cg_step(geometry, work);
  count_geometric_cycle(geometry, /*as_preconditioner=*/true, work);
}

// The spare serves to estimate the error.
MethodMemory memory_with_aggregation(const SolverShape& shape) {
  return {.touches_spare = !shape.can_work_in_place() || !has_fixed_count(shape.options),
          .own = shape.fields(vectors_of_cg) + aggregation::footprint_of_levels(shape)};
}

void count_with_aggregation(const Geometry& geometry, int, IterationWork& work) {
  count_cg_step(geometry, work);
  aggregation::count_cycle(geometry, work);
}

}  // namespace

MethodSpec cg_with_geometric_multigrid() {
  return {.name = Method::cg,
          .halo = 8,
          .check_every = 1,
          .saved_fields = 3,
          .reads_corners = true,
          .memory = memory_with_geometric,
          .count_work = count_with_geometric,
          .make = make_iteration<FlexibleCg, /*conjugate=*/true>};
}

// Its chains of loops need no wider halo.
MethodSpec cg_with_aggregation() {
  return {.name = Method::cg,
          .halo = 1,
          .check_every = 1,
          .saved_fields = 3,
          .uses_aggregation = true,
          .memory = memory_with_aggregation,
          .count_work = count_with_aggregation,
          .make = make_iteration<FlexibleCg, /*conjugate=*/true>};
}

MethodSpec aggregation_multigrid() {
  MethodSpec spec = cg_with_aggregation();
  spec.name = Method::multigrid;
  spec.make = make_iteration<FlexibleCg, /*conjugate=*/false>;
  return spec;
}

}  // namespace halolab
