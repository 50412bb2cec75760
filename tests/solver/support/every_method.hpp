#pragma once

#include <gtest/gtest.h>

#include "solver/support/direct_solution.hpp"
#include "solver/support/methods.hpp"
#include "solver/support/one_rank.hpp"

namespace halolab::testing {

inline void expect_every_method_to_solve(Case problem) {
  const DirectSolution exact(problem);
  for (const SolverOptions& options : every_method_for(problem)) {
    problem.options = options;
    const Solved solved(problem);
    EXPECT_TRUE(solved.done()) << problem.description();
    EXPECT_LE(exact.errors_of(solved.u(), solved.solver->flows()).worst(), 1e-6)
        << problem.description();
  }
}

}  // namespace halolab::testing
