#pragma once

#include <gtest/gtest.h>

#include "halolab/solver/methods/direct/fourier.hpp"
#include "solver/support/methods.hpp"
#include "support/world.hpp"

namespace halolab::testing {

// For properties that other rank counts inherit, since they give the same bits.
class OneRank : public ::testing::Test {
 protected:
  void SetUp() override {
    if (world().size() > 1) GTEST_SKIP();
  }
};

class WithFftw : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!direct::has_fftw()) GTEST_SKIP() << "this build has no direct solver";
  }
};

class OneRankWithFftw : public WithFftw {
 protected:
  void SetUp() override {
    if (world().size() > 1) GTEST_SKIP();
    WithFftw::SetUp();
  }
};

struct Solved : Prepared {
  explicit Solved(const Case& problem)
      : Prepared(alone(), problem, plain_distribution(problem)), outcome(solve()) {}

  bool done() const { return outcome.solved(); }
  const Field& u() const { return solver->solution(); }

  Outcome outcome;
};

}  // namespace halolab::testing
