#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "halolab/names.hpp"

namespace halolab {

enum class Method { automatic, jacobi, sor, multigrid, cg, direct };

constexpr auto names(Method) {
  return std::array{"auto", "jacobi", "sor", "multigrid", "cg", "direct"};
}

enum class Preconditioner { multigrid, none };

constexpr auto names(Preconditioner) { return std::array{"multigrid", "none"}; }

// What is left empty is chosen to suit the method and the grid.
struct SolverOptions {
  Method method = Method::automatic;
  Preconditioner preconditioner = Preconditioner::multigrid;
  double tolerance = 1e-8;
  double absolute_tolerance = 0.0;
  std::optional<std::int64_t> max_iterations{};
  std::optional<std::int64_t> check_every{};
  std::optional<double> omega{};
};

// With both tolerances at zero, a solve runs its iterations and judges nothing.
inline bool has_fixed_count(const SolverOptions& options) {
  return options.tolerance == 0 && options.absolute_tolerance == 0;
}

}  // namespace halolab
