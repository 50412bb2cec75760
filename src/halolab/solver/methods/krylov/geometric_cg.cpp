// CG with a geometric V-cycle. The step and the check share one trip through memory.
#include <mutex>

#include "halolab/solver/methods/geometric/hierarchy.hpp"
#include "halolab/solver/methods/krylov/flexible_cg.hpp"
#include "halolab/solver/methods/method_spec.hpp"

namespace halolab {
namespace {

template <class Stencils>
struct ProductsAt {
  Stencils a;
  Cells z;
  Cells r;
  Cells p;
  double unit;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<double, 3> operator()(int i, int j) const {
    return FlexibleCg::products(a(i, j), cross_at(z, i, j), r(i, j), p(i, j), unit);
  }
};

void move_along(const Box& box, FlexibleCg::Step step, Cells z, Cells p, Cells u) {
  for_each_cell(
      "halolab::cg::direction", box, KOKKOS_LAMBDA(int i, int j) {
        p(i, j) = multiply_add(step.beta, p(i, j), z(i, j));
        u(i, j) = multiply_add(step.alpha, p(i, j), u(i, j));
      });
}

Largest update_and_check(const Box& box, double alpha, Cells p, Cells r,
                         ResidualAt<TabulatedStencils> check) {
  return reduce_cells<Largest>(
      "halolab::cg::step", box, KOKKOS_LAMBDA(int i, int j, Largest& peak) {
        r(i, j) = multiply_add(alpha, residual(check.a(i, j), cross_at(p, i, j), 0.0), r(i, j));
        peak.add(check(i, j));
      });
}

class GeometricCg final : public FlexibleCg {
 public:
  explicit GeometricCg(const MethodContext& context)
      : FlexibleCg(context, /*conjugate=*/true),
        hierarchy_(level_, system_),
        z_(level_.new_field("z")) {}

  std::vector<TimedLevel*> coarse_levels() override { return hierarchy_.coarse_levels(); }

 private:
  Sums<3> precondition(Summation<3>& summation) override {
    centre_residual();
    hierarchy_.precondition(z_, r_);
    const ProductsAt<TabulatedStencils> terms{level_.op().tables(), z_.cells(), r_.cells(),
                                              p_.cells(), unit_};
    const auto add = [&](const Box& box) { summation.add(box, terms); };
    run_chain(level_, Work::vectors, {{1, add, [&] { level_.exchange(z_); }}});
    Sums<3> sums;
    level_.timed(Work::vectors,
                 [&] { sums = summation.finish(level_.comm(), [&] { add(level_.tile()); }); });
    return sums;
  }

  void take(const Step& step) override {
    const ResidualAt<TabulatedStencils> check{level_.op().tables(), system_.u.cells(),
                                              system_.b.cells()};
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
    run_chain(level_, Work::vectors, {{0, move}, {1, update, exchange}});
    unreported_ =
        locate("halolab::cg::check", peak, level_.tile(), level_.geometry().x.cells, check);
  }

  GeometricHierarchy hierarchy_;
  Field z_;
};

// Its three fields are r, p and z.
MethodMemory memory_with_geometric(const SolverShape& shape) {
  return {.touches_spare = !shape.can_work_in_place(),
          .own = shape.fields(3) + geometric_footprint(shape),
          .scratch = wavefront_footprint(shape, /*half_sweeps=*/4)};
}

void count_with_geometric(const Geometry& geometry, int, IterationWork& work) {
  WorkCounter(geometry, work.levels.front())
      .chains(/*exchanges=*/3, /*passes=*/3.5, /*updates=*/10);
  work.reductions += FlexibleCg::reductions(geometry);
  count_geometric_cycle(geometry, /*as_preconditioner=*/true, work);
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
          .make = make_iteration<GeometricCg>};
}

}  // namespace halolab
