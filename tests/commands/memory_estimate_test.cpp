#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>

#include "halolab/from_input/memory.hpp"
#include "halolab/input/load.hpp"
#include "support/quiet_run.hpp"

namespace halolab::testing {
namespace {

double bytes_held = 0;
double most_bytes_held = 0;

// As Kokkos's own allocation hooks see it.
double peak_bytes_of_run(const Config& config) {
  namespace tools = Kokkos::Tools::Experimental;
  bytes_held = most_bytes_held = 0;
  tools::set_allocate_data_callback([](auto, const char*, const void*, std::uint64_t bytes) {
    bytes_held += static_cast<double>(bytes);
    most_bytes_held = std::max(most_bytes_held, bytes_held);
  });
  tools::set_deallocate_data_callback([](auto, const char*, const void*, std::uint64_t bytes) {
    bytes_held -= static_cast<double>(bytes);
  });
  quiet_run(config);
  tools::set_allocate_data_callback(nullptr);
  tools::set_deallocate_data_callback(nullptr);
  return most_bytes_held;
}

TEST(MemoryEstimate, IsCloseToWhatARunAllocates) {
  if (!on_host) GTEST_SKIP() << "host copies of fields would be counted too";
  const std::string text = R"(
      grid.cells = [640, 640]
      equation = { source = "x", exact = "y" }
      decomposition.distribute = "local"
      solver = { tolerance = 0, max_iterations = 1 }
      output.file = "")";
  const std::vector<Overrides> runs{{"solver.method=jacobi"},
                                    {"solver.method=sor"},
                                    {"solver.method=multigrid"},
                                    {"solver.method=cg", "solver.preconditioner=none"},
                                    {"solver.method=cg", "equation.coefficient=1 + x"},
                                    // With FFTW, these three are direct solves.
                                    {"solver.method=auto"},
                                    {"equation.coefficient=1 + y"},
                                    {"equation.coefficient=1 + x", "decomposition.tiles=rows"}};
  for (const Overrides& overrides : runs) {
    const Config config = parse_config(text, "case.toml", overrides);
    const Distribution spread = app::choose_workload(testing::quiet_job(), config)
                                    ->distribute(world(), config.decomposition);
    const double estimate =
        run_footprint(config, config.method(), {spread.decomposition, spread.halo}, world().rank())
            .fields;
    EXPECT_NEAR(peak_bytes_of_run(config) / estimate, 1.0, 0.15)
        << ::testing::PrintToString(overrides);
  }
}

}  // namespace
}  // namespace halolab::testing
