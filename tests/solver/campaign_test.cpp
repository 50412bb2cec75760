// The accuracy campaign: seeded problems that are hard to judge, against their exact solutions.
// HALOLAB_CAMPAIGN is the number of problems.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "solver/support/direct_solution.hpp"
#include "solver/support/hard_case.hpp"
#include "solver/support/one_rank.hpp"

namespace halolab::testing {
namespace {

class Campaign : public OneRank {};

struct Trial {
  Case problem;
  DirectSolution exact;
};

// Half of them use the default method. The others would often run for days, so they have a limit.
Trial trial_of(int seed) {
  Random random(seed);
  SolverOptions options = random.coin() ? SolverOptions{} : random.one_of(every_method());
  const bool slow = options.method == Method::jacobi || options.method == Method::sor ||
                    options.preconditioner == Preconditioner::none;
  Case problem = hard_case(random, 2, slow ? 20 : random.one_of(std::array{20, 40, 72}),
                           /*with_features=*/seed % 2 == 1);
  if (slow) options.max_iterations = 30'000;
  problem.options = options;
  if (seed % 5 == 4) {
    problem.points.clear();
    add_holes(random, problem);
  }
  const DirectSolution exact(problem);
  if (random.between(0, 7) == 0) {  // a warm start: the answer of a step in time ago
    const double change = std::pow(10.0, random.real(-12, -2));
    problem.initial = [=, grid = problem.grid](double x, double y) {
      const double u =
          exact.at(static_cast<int>(x / grid.x.spacing()), static_cast<int>(y / grid.y.spacing()));
      return u + change * (u - exact.at(0, 0));
    };
  }
  return {problem, exact};
}

bool is_silently_wrong(const Outcome& outcome, const Accuracy& errors) {
  const bool roundoff_came_first = outcome.accuracy.worst() > 1e-6;
  return outcome.solved() && !outcome.spoilt_by_roundoff &&
         errors.worst() > (roundoff_came_first ? 1e-4 : 1e-6);
}

struct Tally {
  int runs = 0;
  int unsolved = 0;
  int warned = 0;
  int warned_but_right = 0;
  int wrong = 0;

  void add(const Outcome& outcome, const Accuracy& errors) {
    ++runs;
    unsolved += !outcome.solved();
    warned += outcome.spoilt_by_roundoff;
    warned_but_right += outcome.spoilt_by_roundoff && errors.worst() <= 1e-6;
    wrong += is_silently_wrong(outcome, errors);
  }
};

std::string method_of(const SolverOptions& options) {
  return options.preconditioner == Preconditioner::none ? "plain cg"
                                                        : std::string(name(options.method));
}

int problems_asked_for() {
  const char* const asked = std::getenv("HALOLAB_CAMPAIGN");
  return asked != nullptr ? std::stoi(asked) : 100;
}

TEST_F(Campaign, WhatIsCalledSolvedIsRightAndWarningsAreDeserved) {
  std::map<std::string, Tally> tallies;
  for (int seed = 0; seed < problems_asked_for(); ++seed) {
    const auto [problem, exact] = trial_of(seed);
    const Solved solved(problem);
    const Accuracy errors = exact.errors_of(solved.u(), solved.solver->flows());
    for (const std::string& row : {method_of(problem.options), std::string("all")}) {
      tallies[row].add(solved.outcome, errors);
    }
    const Accuracy& claimed = solved.outcome.accuracy;
    // The data's own last bits are worth up to about 1e-12, which no bound on the solve can see.
    const bool honest = errors.u <= claimed.u + 1e-11 && errors.flow <= claimed.flow + 1e-11;
    EXPECT_TRUE(honest && !is_silently_wrong(solved.outcome, errors)) << fmt::format(
        "seed {}, {}: errors of {:.1e} in u and {:.1e} in a flow, said to be within {:.1e} and "
        "{:.1e}",
        seed, problem.description(), errors.u, errors.flow, claimed.u, claimed.flow);
  }
  fmt::print("{:10} {:>6} {:>9} {:>7} {:>16} {:>6}\n", "method", "runs", "unsolved", "warned",
             "warned but right", "wrong");
  for (const auto& [row, tally] : tallies) {
    fmt::print("{:10} {:6} {:9} {:7} {:16} {:6}\n", row, tally.runs, tally.unsolved, tally.warned,
               tally.warned_but_right, tally.wrong);
  }
  EXPECT_LT(4 * tallies["all"].warned_but_right, std::max(tallies["all"].warned, 1));
  EXPECT_EQ(tallies["auto"].unsolved, 0);
}

// An absolute tolerance is enough alone, so it can play a rule that looks only at max|r|.
TEST_F(Campaign, CatchesARuleThatTrustsTheLargestResidual) {
  int fooled = 0;
  for (int seed = 0; seed < 100 && fooled < 3; ++seed) {
    auto [problem, exact] = trial_of(seed);
    Case unsolved = problem;
    unsolved.options.max_iterations = 0;
    problem.options.absolute_tolerance = 1e-8 * Solved(unsolved).outcome.scale;
    const Solved solved(problem);
    fooled +=
        is_silently_wrong(solved.outcome, exact.errors_of(solved.u(), solved.solver->flows()));
  }
  EXPECT_EQ(fooled, 3);
}

}  // namespace
}  // namespace halolab::testing
