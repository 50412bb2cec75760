#include "solver/support/methods.hpp"

#include "halolab/solver/methods/direct/fourier.hpp"
#include "solver/support/separable_case.hpp"

namespace halolab::testing {

std::vector<SolverOptions> iterative_methods() {
  return {{.method = Method::jacobi},
          {.method = Method::sor},
          {.method = Method::multigrid},
          {.method = Method::cg},
          {.method = Method::cg, .preconditioner = Preconditioner::none}};
}

std::vector<SolverOptions> every_method() {
  std::vector<SolverOptions> all = iterative_methods();
  if (direct::has_fftw()) all.push_back({.method = Method::direct});
  return all;
}

std::vector<SolverOptions> every_method_for(const Case& problem) {
  return is_separable(problem) ? every_method() : iterative_methods();
}

Case iterated(Case problem) {
  Method& method = problem.options.method;
  if (method == Method::automatic) method = best_iterative_method(problem.outline());
  return problem;
}

std::vector<Case> iterated_and_direct(const Case& problem) {
  std::vector<Case> both{iterated(problem)};
  if (direct::has_fftw() && is_separable(problem))
    both.emplace_back(problem).options.method = Method::direct;
  return both;
}

}  // namespace halolab::testing
