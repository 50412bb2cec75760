// Geometric multigrid: full-multigrid cycles (F-cycles) on the residual, and then V-cycles.
#include "halolab/solver/methods/geometric/hierarchy.hpp"
#include "halolab/solver/methods/method_spec.hpp"

namespace halolab {
namespace {

// The first errors are smooth, and a full cycle leaves far less of those than a V-cycle. What two
// of them leave is rough, and for that the cheaper cycle is as good.
constexpr int full_cycles = 2;

class Multigrid final : public Iteration {
 public:
  explicit Multigrid(const MethodContext& context)
      : Iteration(context.level, context.system), hierarchy_(level_, system_) {}

  IterationLimits limits() const override {
    return {.max_iterations = 100, .pause_every = 1, .must_fall_to = 0.5, .patience = 5};
  }

  void reset() override {
    restricted_ = false;
    unreported_.reset();
  }

  void advance(std::int64_t done, int count) override {
    if (!restricted_) measure();
    for (int n = 0; n < count; ++n) unreported_ = hierarchy_.cycle(done + n < full_cycles);
  }

  // A cycle measures the residual on its way, so the first check after it is free.
  mpi::Located measure() override {
    if (unreported_) return Iteration::measure();
    restricted_ = true;
    return hierarchy_.restrict_residual();
  }

  std::vector<TimedLevel*> coarse_levels() override { return hierarchy_.coarse_levels(); }

 private:
  GeometricHierarchy hierarchy_;
  bool restricted_ = false;
};

MethodMemory multigrid_memory(const SolverShape& shape) {
  // It starts on its coarse levels, and holds their rows while it makes the finest's.
  return {.touches_spare = !shape.can_work_in_place(),
          .own = geometric_footprint(shape),
          .scratch = wavefront_footprint(shape, rings_of_finest_visit - 1, /*times=*/1.5)};
}

void count_multigrid(const Geometry& geometry, int, IterationWork& work) {
  count_geometric_cycle(geometry, /*as_preconditioner=*/false, work);
}

}  // namespace

MethodSpec geometric_multigrid() {
  return {.name = Method::multigrid,
          .halo = rings_of_finest_visit,
          .check_every = 1,
          .saved_fields = 1,
          .reads_corners = true,
          .reads_halo_of_b = true,
          .memory = multigrid_memory,
          .count_work = count_multigrid,
          .make = make_iteration<Multigrid>};
}

}  // namespace halolab
