#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bench/bench.hpp"
#include "bench/cell_checks.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/from_input/memory.hpp"
#include "halolab/measure/clock.hpp"
#include "halolab/mesh/tiling.hpp"
#include "halolab/solver/solver.hpp"

namespace halolab::bench {
namespace {

using Samples = std::vector<mpi::RankSeconds>;

struct TriadKernel {
  Cells a;
  Cells b;
  Cells c;

  KOKKOS_INLINE_FUNCTION void operator()(int i, int j) const { a(i, j) = b(i, j) + 3 * c(i, j); }
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t n) const {
    a.data[n] = b.data[n] + 3 * c.data[n];
  }
};

// a = b + s c moves what a Jacobi sweep moves: two fields in and one out. Its fields are allocated
// like a solver's, and it is one plain loop over all their memory.
class Triad {
 public:
  explicit Triad(const Box& tile)
      : a_(make_field("triad", tile, 0)),
        b_(make_field("triad", tile, 0)),
        c_(make_field("triad", tile, 0)) {
    fill(b_, tile, 1.0);
    fill(c_, tile, 2.0);
  }

  // Seconds a pass.
  mpi::RankSeconds sample(const mpi::Communicator& comm) const {
    constexpr int passes = 4;
    const mpi::RankSeconds all = mpi::time_once(comm, [this] {
      for (int n = 0; n < passes; ++n) pass();
      finish_kernels();
    });
    return all.times(1.0 / passes);
  }

  bool is_right() const {
    return all_cells(to_host(a_), a_.tile(), [](int, int, double a) { return a == 7.0; });
  }

 private:
  void pass() const {
    const TriadKernel kernel{a_.cells(), b_.cells(), c_.cells()};
    if constexpr (on_host) {
      for_each_cell("halolab::bench::triad", a_.storage(), kernel);
    } else {
      using Flat = Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::int64_t>>;
      Kokkos::parallel_for("halolab::bench::triad", Flat(0, a_.storage().cells()), kernel);
    }
  }

  Field a_;
  Field b_;
  Field c_;
};

constexpr SolverOptions fixed_jacobi{.method = Method::jacobi, .tolerance = 0.0};

// With f = 4 / h² and u = 0 at first, each sweep adds 1 to u until the walls make themselves felt.
// They do so by a random walk, whose chance of going far Hoeffding's inequality bounds.
bool has_swept(const Field& u, int side, std::int64_t sweeps) {
  const auto count = static_cast<double>(sweeps);
  std::vector<double> slack(side);
  for (int n = 0; n < side; ++n) {
    const double to_wall = std::min(n, side - 1 - n);
    slack[n] = count * (1e-9 + 4 * std::exp(-to_wall * to_wall / (2 * count)));
  }
  return all_cells(to_host(u), u.tile(), [&](int i, int j, double value) {
    return value > 0 && std::abs(value - count) <= slack[i] + slack[j];
  });
}

// Seconds a sweep of the real solver, from one residual check to the next. `between` runs off the
// clock after each sample.
Samples sample_jacobi(const mpi::Communicator& comm, const Distribution& distribution,
                      const Options& options, const mpi::Work& between) {
  const double patience = options.patience(6.0);
  const int side = distribution.decomposition.x.cells();
  const Box tile = distribution.decomposition.tile(comm.rank());
  SolverOptions settings = fixed_jacobi;
  settings.check_every = std::max(32, 8 * distribution.halo);
  settings.max_iterations = (options.samples + 2) * *settings.check_every;
  Equation equation;
  equation.grid = {{side}, {side}};
  PoissonSolver solver(
      comm, distribution, equation, accept_equation(comm, distribution, equation, settings),
      make_field("u", tile, distribution.halo), make_field("source", tile, distribution.halo));
  fill(solver.source(), tile, 4.0 * side * side);

  Samples samples;
  std::int64_t started_at = 0;
  Stopwatch sample;
  const Stopwatch all;
  const Outcome outcome = solver.solve({}, Guess::zero, [&](const Progress& progress) {
    const std::int64_t sweeps = progress.iterations - started_at;
    if (sweeps < *settings.check_every) return true;
    finish_kernels();
    const double seconds = sample.seconds() / static_cast<double>(sweeps);
    if (started_at > 0) samples.push_back(mpi::over_ranks(comm, seconds));  // the first warms up
    between();
    const bool enough = static_cast<int>(samples.size()) == options.samples ||
                        (!samples.empty() && comm.any(all.seconds() > patience));
    started_at = progress.iterations;
    comm.barrier();
    sample = {};
    return !enough;
  });
  require_right(comm, has_swept(solver.solution(), side, outcome.iterations),
                fmt::format("Jacobi with a halo of {}", distribution.halo));
  return samples;
}

// Unless told otherwise, far larger than the caches, however many ranks there are.
int grid_side(const Options& options, int ranks) {
  if (options.cells) return *options.cells;
  if (options.quick) return std::max(128, ranks);
  const double per_rank = on_host ? 1024.0 : 8192.0;
  return std::max(4096, static_cast<int>(per_rank * std::sqrt(on_host ? 2 * ranks : ranks)));
}

Decomposition tiles_for(int side, int ranks) {
  const std::vector<Tiling> choices = tilings(side, side, ranks, false, false);
  if (choices.empty()) {
    throw SharedError(Fault::input, fmt::format("--cells {}: too few for {} ranks", side, ranks));
  }
  return {Partition::even(side, choices.front().px, false),
          Partition::even(side, choices.front().py, false)};
}

Series kernel_series(Json labels, const Samples& samples, const Box& grid) {
  const mpi::Timing timing = mpi::summarise(samples);
  const double rate = static_cast<double>(grid.cells()) / timing.slowest.median;
  return {std::move(labels),
          {{grid.cells(), timing, {{"cells_per_second", rate}}}},
          fmt::format("{:.3g} G cells/s", rate / 1e9)};
}

Table time_kernels(const mpi::Communicator& comm, const Options& options) {
  const Decomposition tiles = tiles_for(grid_side(options, comm.size()), comm.size());
  const Box tile = tiles.tile(comm.rank());
  const int wide = std::min(jacobi().halo, tiles.narrowest());
  const auto cells_held = static_cast<double>(tile.grown(wide).cells());
  require_memory(comm, Footprint::of_fields(6 * cells_held));  // three each for triad and Jacobi

  const Triad triad(tile);
  triad.sample(comm);  // warms up
  Samples triad_samples;
  Table table{"One pass over a square grid, by its cells", "cells"};
  for (const int halo : wide > 1 ? std::vector{1, wide} : std::vector{1}) {
    const Samples samples = sample_jacobi(comm, {tiles, halo, {}}, options,
                                          [&] { triad_samples.push_back(triad.sample(comm)); });
    table.series.push_back(kernel_series(
        {{"study", "kernels"}, {"kernel", "jacobi"}, {"halo", halo}}, samples, tiles.box()));
  }
  require_right(comm, triad.is_right(), "the triad");

  const Series limit =
      kernel_series({{"study", "kernels"}, {"kernel", "triad"}}, triad_samples, tiles.box());
  for (Series& series : table.series) {
    const double ratio =
        limit.points[0].seconds.slowest.median / series.points[0].seconds.slowest.median;
    series.points[0].figures["triad_ratio"] = ratio;
    series.remark += fmt::format(", {:.2f} times the triad's speed", ratio);
  }
  table.series.insert(table.series.begin(), limit);
  return table;
}

}  // namespace

Findings memory(const mpi::Communicator& comm, const Options& options) {
  return {{time_kernels(comm, options), sweep_threads(comm, options)}};
}

}  // namespace halolab::bench
