// Jacobi and red-black SOR.
#include <algorithm>
#include <cmath>

#include "halolab/solver/kernels/cost.hpp"
#include "halolab/solver/kernels/pipeline.hpp"
#include "halolab/solver/methods/iteration.hpp"
#include "halolab/solver/methods/method_spec.hpp"

namespace halolab {
namespace {

constexpr int rings_a_pass = on_host ? 16 : 8;
constexpr int sweeps_a_check = 128;  // which is whole passes at the usual halo widths

class WeightedSweeps final : public Iteration {
 public:
  using Run = void (*)(Level& level, System& system, int sweeps, double omega);

  // Each sweep removes the fraction `rate` of the slowest error. The fastest weights barely damp
  // the roughest error either, so rounding errors pile up in it until `low_omega` takes over.
  WeightedSweeps(const MethodContext& context, Run run, double omega, double low_omega, double rate)
      : Iteration(context.level, context.system),
        run_(run),
        chosen_omega_(omega),
        low_omega_(std::min(omega, low_omega)),
        rate_(rate),
        slowdown_(context.material.slowdown()) {}

  IterationLimits limits() const override {
    return {.max_iterations = iterations_for(100, rate_ / slowdown_) + 8 * sweeps_a_check,
            .pause_every = sweeps_a_check,
            .must_fall_to = 1.0,
            .patience = iterations_for(25, rate_ / slowdown_) + 4 * sweeps_a_check,
            .lower_omega_after = iterations_for(5, rate_)};
  }
  void reset() override { omega_ = chosen_omega_; }
  void advance(std::int64_t, int count) override { run_(level_, system_, count, omega_); }
  void lower_omega() override { omega_ = low_omega_; }
  void save(SolverState& state) const override {
    state.numbers["calmed"] = omega_ != chosen_omega_ ? 1.0 : 0.0;
  }
  void restore(const SolverState& state) override {
    if (state.numbers.at("calmed") != 0) lower_omega();
  }

 private:
  Run run_;
  double chosen_omega_;
  double low_omega_;
  double rate_;
  double slowdown_;
  double omega_ = chosen_omega_;
};

void run_sor(Level& level, System& system, int sweeps, double omega) {
  run_stages(level, system, {.half_sweeps = 2 * sweeps, .omegas = {omega}});
}

std::unique_ptr<Iteration> make_jacobi(const MethodContext& context) {
  // Unweighted sweeps never damp the checkerboard of a singular problem.
  constexpr double damped = 0.8;
  const Geometry& geometry = context.level.geometry();
  const double omega = context.options.omega.value_or(geometry.singular() ? damped : 1.0);
  const double rate = omega * context.spectral_gap;
  zero_around_tile(context.system.spare);  // Jacobi never works in place
  return std::make_unique<WeightedSweeps>(context, run_jacobi, omega, damped, rate);
}

std::unique_ptr<Iteration> make_sor(const MethodContext& context) {
  // Young's theory gives the best weight, and the rate on either side of it.
  const double gap = context.spectral_gap;
  const double omega = context.options.omega.value_or(2 / (1 + std::sqrt(gap * (2 - gap))));
  const double rate = std::min(2 - omega, 2 * gap * omega / (2 - omega));
  return std::make_unique<WeightedSweeps>(context, run_sor, omega, 1.0,
                                          std::clamp(rate, 1e-16, 1.0));
}

MethodMemory jacobi_memory(const SolverShape&) { return {.touches_spare = true}; }

MethodMemory sor_memory(const SolverShape& shape) {
  return {.touches_spare = !shape.can_work_in_place(),
          .own = seams_footprint(shape, shape.halo, 1),
          .scratch = wavefront_footprint(shape, max_halo)};
}

void count_jacobi(const Geometry& geometry, int sweeps, IterationWork& work) {
  WorkCounter finest(geometry, work.levels.front());
  finest.jacobi(sweeps, 1.0 / sweeps);
  finest.residual(1.0 / sweeps);
}

void count_sor(const Geometry& geometry, int sweeps, IterationWork& work) {
  WorkCounter finest(geometry, work.levels.front());
  finest.red_black({.half_sweeps = 2 * sweeps}, /*from_zero=*/false, 1.0 / sweeps);
  finest.residual(1.0 / sweeps);
}

}  // namespace

MethodSpec jacobi() {
  return {.name = Method::jacobi,
          .halo = rings_a_pass,
          .halves_halo_below = on_host ? 256 : 0,
          .check_every = sweeps_a_check,
          .saved_fields = 1,
          .memory = jacobi_memory,
          .count_work = count_jacobi,
          .make = make_jacobi};
}

MethodSpec sor() {
  return {.name = Method::sor,
          .halo = rings_a_pass,
          .halves_halo_below = on_host ? 64 : 0,  // each pass also splits its rows by colour
          .check_every = sweeps_a_check,
          .saved_fields = 1,
          .memory = sor_memory,
          .count_work = count_sor,
          .make = make_sor};
}

}  // namespace halolab
