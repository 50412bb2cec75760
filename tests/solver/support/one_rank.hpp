#pragma once

#include <gtest/gtest.h>

#include "solver/support/case.hpp"
#include "support/world.hpp"

namespace halolab::testing {

// For properties that other rank counts inherit, since they give the same bits.
class OneRank : public ::testing::Test {
 protected:
  void SetUp() override {
    if (world().size() > 1) GTEST_SKIP();
  }
};

struct Solved : Prepared {
  explicit Solved(const Case& problem)
      : Prepared(alone(), problem, plain_distribution(problem)), outcome(solve()) {}

  bool done() const { return outcome.solved(); }
  const Field& u() const { return solver->solution(); }

  Outcome outcome;
};

inline std::vector<SolverOptions> every_method() {
  std::vector<SolverOptions> all(5);
  all[0].method = Method::jacobi;
  all[1].method = Method::sor;
  all[2].method = Method::multigrid;
  all[3].method = all[4].method = Method::cg;
  all[4].preconditioner = Preconditioner::none;
  return all;
}

}  // namespace halolab::testing
