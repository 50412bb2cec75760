// CG with an aggregation cycle, in two trips through memory. The dot products share the cycle's way
// up, and the step shares the next cycle's way down. Only z has its colours apart.
#include <mutex>
#include <utility>

#include "halolab/solver/methods/aggregation/hierarchy.hpp"
#include "halolab/solver/methods/krylov/flexible_cg.hpp"
#include "halolab/solver/methods/method_spec.hpp"

namespace halolab {
namespace {

// Of the cells of one parity.
template <class Grid>
struct ProductsOfPairs {
  Grid grid;
  SplitValues z;
  Cells r;
  Cells p;
  double unit;
  int parity;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<double, 3> operator()(int pair, int j) const {
    const Site at = z.order.site(pair, parity, j);
    return FlexibleCg::products(grid(at), cross_at(z.data, at), r(at.i, j), p(at.i, j), unit);
  }
};

void move_along(const Box& box, FlexibleCg::Step step, SplitValues z, Cells p, Cells u) {
  for_each_cell_in_pairs(
      "halolab::cg::direction", box, KOKKOS_LAMBDA(int pair, int parity, int j) {
        const int i = 2 * pair + parity;
        const double direction = multiply_add(step.beta, p(i, j), z(pair, parity, j));
        p(i, j) = direction;
        u(i, j) = multiply_add(step.alpha, direction, u(i, j));
      });
}

template <class Grid>
void update_residual(const Box& box, Grid grid, CellOrder order, double alpha, Cells p, Cells r) {
  for_each_cell_in_pairs(
      "halolab::cg::step", box, KOKKOS_LAMBDA(int pair, int parity, int j) {
        const Site at = order.site(pair, parity, j);
        r(at.i, j) = multiply_add(alpha, residual(grid(at), cross_at(p, at.i, j), 0.0), r(at.i, j));
      });
}

void store_field(const Box& box, SplitValues from, Cells to) {
  store_terms(
      box, KOKKOS_LAMBDA(int i, int j) { return from(i >> 1, i & 1, j); }, to);
}

double largest_in(const Box& box, SplitValues values) {
  Largest peak;
  for (const int parity : {0, 1}) {
    peak.join(largest(
        "halolab::cg::correction", {pairs_in(box.x, parity), box.y},
        KOKKOS_LAMBDA(int pair, int j) { return values(pair, parity, j); }));
  }
  return peak.value();
}

class AggregationCg final : public FlexibleCg {
 public:
  AggregationCg(const MethodContext& context, bool conjugate)
      : FlexibleCg(context, conjugate),
        hierarchy_(*context.aggregation),
        cells_(hierarchy_.cells()),
        z_(cells_.new_vector()) {}

  void reset() override {
    FlexibleCg::reset();
    peak_.reset();
    has_begun_cycle_ = false;
  }
  void on_refinement() override {
    FlexibleCg::on_refinement();
    has_begun_cycle_ = false;
  }
  void expect_end() override { expects_end_ = true; }

  std::optional<mpi::Located> measure_by_recurrence() override {
    if (!under_way()) return std::nullopt;
    const char* const label = "halolab::cg::check";
    const Largest peak =
        peak_ ? *std::exchange(peak_, std::nullopt) : largest(label, level_.tile(), r_.cells());
    return locate(label, peak, level_.tile(), level_.geometry().x.cells, r_.cells());
  }

  bool can_estimate_error() const override { return true; }

  double largest_correction(double residual) override {
    if (residual == 0) return 0.0;
    const Field& spare = system_.spare;
    store_residual(level_, system_, spare);
    pockets_.balance(spare);
    has_begun_cycle_ = false;
    hierarchy_.begin({}, z_.data(), spare);
    hierarchy_.finish(z_.data(), spare, 1 / residual, {});
    if (!pockets_.have_null_space())
      return level_.comm().reduced(largest_in(level_.tile(), z()), MPI_MAX);
    store_field(level_.tile(), z(), spare.cells());
    pockets_.centre(spare);
    return max_magnitude(level_.comm(), spare);
  }

  std::vector<TimedLevel*> coarse_levels() override { return hierarchy_.coarse_levels(); }

 private:
  SplitValues z() const { return {cells_.order(), z_.data()}; }

  void add_products(const Box& box, Summation<3>& summation) const {
    cells_.visit_grid([&]<class Grid>(const Grid& grid) {
      for (const int parity : {0, 1}) {
        summation.add({pairs_in(box.x, parity), box.y},
                      ProductsOfPairs<Grid>{grid, z(), r_.cells(), p_.cells(), unit_, parity});
      }
    });
  }

  Sums<3> precondition(Summation<3>& summation) override {
    if (!std::exchange(has_begun_cycle_, false)) {
      centre_residual();
      hierarchy_.begin({}, z_.data(), r_);
    }
    const auto add = [&](const Box& box) { add_products(box, summation); };
    hierarchy_.finish(z_.data(), r_, unit_, {{1, add, [&] { cells_.exchange(z_.data()); }}});
    Sums<3> sums;
    level_.timed(Work::vectors,
                 [&] { sums = summation.finish(level_.comm(), [&] { add(level_.tile()); }); });
    return sums;
  }

  void take(const Step& step) override {
    peak_.emplace();
    std::mutex mutex;
    const auto move = [&](const Box& box) {
      move_along(box, step, z(), p_.cells(), system_.u.cells());
    };
    const auto update = [&](const Box& box) {
      cells_.visit_grid([&](const auto& grid) {
        update_residual(box, grid, cells_.order(), step.alpha, p_.cells(), r_.cells());
      });
      const Largest found = largest("halolab::cg::check", box, r_.cells());
      const std::lock_guard lock(mutex);
      peak_->join(found);
    };
    const Chain chain{{0, move}, {1, update, [&] { level_.exchange(p_); }}};
    has_begun_cycle_ = !std::exchange(expects_end_, false) && !pockets_.have_null_space();
    has_begun_cycle_ ? hierarchy_.begin(chain, z_.data(), r_)
                     : run_chain(level_, Work::vectors, chain);
  }

  aggregation::Hierarchy& hierarchy_;
  const aggregation::CellLevel& cells_;
  DeviceArray<double> z_;
  std::optional<Largest> peak_;  // of r, if the last step found it and nobody has asked yet
  bool has_begun_cycle_ = false;
  bool expects_end_ = false;
};

// r and p are fields, and z and the couplings have their colours apart. The spare serves to
// estimate the error.
MethodMemory memory_with_aggregation(const SolverShape& shape) {
  const double split = CellOrder::places_for(shape.tile(), SplitStencils::rings);
  return {.touches_spare = !shape.can_work_in_place() || !has_fixed_count(shape.options),
          .own = shape.fields(2) + Footprint::of_fields(split, 3) +
                 aggregation::footprint_of_levels(shape),
          .has_own_couplings = true};
}

void count_with_aggregation(const Geometry& geometry, int, IterationWork& work) {
  WorkCounter(geometry, work.levels.front()).chains(/*exchanges=*/2, /*passes=*/3, /*updates=*/7);
  work.reductions += FlexibleCg::reductions(geometry);
  aggregation::count_cycle(geometry, work);
}

}  // namespace

// Its chains of loops need no wider halo.
MethodSpec cg_with_aggregation() {
  return {.name = Method::cg,
          .halo = 1,
          .check_every = 1,
          .saved_fields = 3,
          .uses_aggregation = true,
          .memory = memory_with_aggregation,
          .count_work = count_with_aggregation,
          .make = make_iteration<AggregationCg, /*conjugate=*/true>};
}

MethodSpec aggregation_multigrid() {
  MethodSpec spec = cg_with_aggregation();
  spec.name = Method::multigrid;
  spec.make = make_iteration<AggregationCg, /*conjugate=*/false>;
  return spec;
}

}  // namespace halolab
