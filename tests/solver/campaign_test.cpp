// The accuracy campaign: seeded problems that are hard to judge, against their exact solutions.
// HALOLAB_CAMPAIGN is the number of problems of each family.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "solver/support/direct_solution.hpp"
#include "solver/support/hard_case.hpp"
#include "solver/support/one_rank.hpp"
#include "solver/support/reacting_case.hpp"
#include "solver/support/reshaping.hpp"
#include "solver/support/separable_case.hpp"

namespace halolab::testing {
namespace {

class Campaign : public OneRank {};

struct Trial {
  Case problem;
  DirectSolution exact;
  std::string row;  // of the table
};

// What "auto" takes where a problem is not separable, on a GPU, and in a build without FFTW.
const std::string best_iterative = "best iterative";

bool is_slow(const SolverOptions& options) {
  return options.method == Method::jacobi || options.method == Method::sor ||
         options.preconditioner == Preconditioner::none;
}

// Half of them leave the method open. The others would often run for days, so they have a limit.
SolverOptions options_of(Random& random) {
  SolverOptions options = random.coin() ? SolverOptions{} : random.one_of(iterative_methods());
  if (is_slow(options)) options.max_iterations = 30'000;
  return options;
}

std::string method_of(const SolverOptions& options) {
  return options.preconditioner == Preconditioner::none ? "plain cg"
                                                        : std::string(name(options.method));
}

// Some get a warm start: the answer of a step in time ago.
Trial trial_of(Random& random, Case problem, const SolverOptions& options) {
  problem.options = options;
  const DirectSolution exact(problem);
  if (random.between(0, 7) == 0) {
    const double change = std::pow(10.0, random.real(-12, -2));
    problem.initial = [=, grid = problem.grid](double x, double y) {
      const double u = exact.at(cell_at(grid.x, x), cell_at(grid.y, y));
      return u + change * (u - exact.at(0, 0));
    };
  }
  return {problem, exact, method_of(options)};
}

Trial iterated_trial(Random& random, const Case& problem, const SolverOptions& options) {
  Trial trial = trial_of(random, problem, options);
  trial.problem = iterated(trial.problem);
  if (options.method == Method::automatic) trial.row = best_iterative;
  return trial;
}

Trial steady_trial(int seed) {
  Random random(seed);
  const SolverOptions options = options_of(random);
  Case problem = hard_case(random, 2, is_slow(options) ? 20 : random.one_of(std::array{20, 40, 72}),
                           seed % 2 == 1 ? Extras::features : Extras::none);
  if (seed % 5 == 4) {
    problem.points.clear();
    add_holes(random, problem);
  }
  return iterated_trial(random, problem, options);
}

// The direct solve of a wide grid takes seconds, so those are rare.
Trial reacting_trial(int seed) {
  Random random(seed);
  const SolverOptions options = options_of(random);
  const int most_cells_across = is_slow(options) ? 6 : seed % 50 == 49 ? 320 : 24;
  return iterated_trial(random, reacting_case(random, most_cells_across), options);
}

Trial separable_trial(int seed) {
  Random random(seed);
  const Case problem = seed % 3 == 2
                           ? separable_step_in_time(random, 24)
                           : hard_separable_case(random, 2, random.one_of(std::array{20, 40, 100}));
  return trial_of(random, problem, {.method = seed % 2 == 0 ? Method::automatic : Method::direct});
}

// Steady problems and steps in time, on cells whose widths vary up to a millionfold.
Trial reshaped_trial(int seed) {
  Random random(seed);
  const SolverOptions options = options_of(random);
  const int most_cells = is_slow(options) ? 10 : random.one_of(std::array{12, 24, 40});
  const bool is_steady = seed % 4 != 2;
  Case problem =
      is_steady ? hard_case(random, 2, most_cells, seed % 2 == 1 ? Extras::features : Extras::none)
                : reacting_case(random, most_cells / 3);
  reshape(random, 1e6, problem);
  if (is_steady) favour_small_cells(random, problem);
  if (is_steady && seed % 5 == 4) {
    problem.points.clear();
    add_holes(random, problem);
  }
  return iterated_trial(random, problem, options);
}

Trial reshaped_separable_trial(int seed) {
  Random random(seed);
  const Case problem = reshaped_separable_case(random, 2, random.one_of(std::array{12, 24, 70}));
  return trial_of(random, problem, {.method = Method::direct});
}

bool is_silently_wrong(const Outcome& outcome, const Accuracy& errors) {
  const bool roundoff_came_first = outcome.accuracy.worst() > 1e-6;
  return outcome.solved() && !outcome.spoilt_by_roundoff &&
         errors.worst() > (roundoff_came_first ? 1e-4 : 1e-6);
}

// The data's own last bits are worth up to about 1e-11, which no bound on the solve can see.
bool is_understated(const Accuracy& claimed, const Accuracy& errors) {
  return !(errors.u <= claimed.u + 2e-11 && errors.flow <= claimed.flow + 2e-11);
}

struct Tally {
  int runs = 0;
  int unsolved = 0;
  int warned = 0;
  int warned_but_right = 0;
  int wrong = 0;
  int understated = 0;
  std::map<std::int64_t, int> runs_by_iterations;

  void add(const Outcome& outcome, const Accuracy& errors) {
    ++runs;
    ++runs_by_iterations[outcome.iterations];
    unsolved += !outcome.solved();
    warned += outcome.spoilt_by_roundoff;
    warned_but_right += outcome.spoilt_by_roundoff && errors.worst() <= 1e-6;
    wrong += is_silently_wrong(outcome, errors);
    understated += is_understated(outcome.accuracy, errors);
  }
};

int problems_asked_for() {
  const char* const asked = std::getenv("HALOLAB_CAMPAIGN");
  return asked != nullptr ? std::stoi(asked) : 100;
}

using Tallies = std::map<std::string, Tally>;

Tallies expect_right_answers(Trial (*trial_of_seed)(int)) {
  Tallies tallies;
  for (int seed = 0; seed < problems_asked_for(); ++seed) {
    const auto [problem, exact, own_row] = trial_of_seed(seed);
    const Solved solved(problem);
    const Accuracy errors = exact.errors_of(solved.u(), solved.solver->flows());
    for (const std::string& row : {own_row, std::string("all")}) {
      tallies[row].add(solved.outcome, errors);
    }
    const Accuracy& claimed = solved.outcome.accuracy;
    EXPECT_TRUE(!is_understated(claimed, errors) && !is_silently_wrong(solved.outcome, errors))
        << fmt::format(
               "seed {}, {}: errors of {:.1e} in u and {:.1e} in a flow, said to be within {:.1e} "
               "and "
               "{:.1e}",
               seed, problem.description(), errors.u, errors.flow, claimed.u, claimed.flow);
  }
  fmt::print("{:14} {:>6} {:>9} {:>7} {:>16} {:>6} {:>16} {:>16}\n", "method", "runs", "unsolved",
             "warned", "warned but right", "wrong", "above its bound", "most iterations");
  for (const auto& [row, tally] : tallies) {
    fmt::print("{:14} {:6} {:9} {:7} {:16} {:6} {:16} {:16}\n", row, tally.runs, tally.unsolved,
               tally.warned, tally.warned_but_right, tally.wrong, tally.understated,
               tally.runs_by_iterations.rbegin()->first);
  }
  return tallies;
}

void expect_right_answers_and_deserved_warnings(Trial (*trial_of_seed)(int)) {
  Tallies tallies = expect_right_answers(trial_of_seed);
  EXPECT_LT(4 * tallies["all"].warned_but_right, std::max(tallies["all"].warned, 1));
  EXPECT_EQ(tallies[best_iterative].unsolved, 0);
}

TEST_F(Campaign, SteadyProblemsThatAreCalledSolvedAreRight) {
  expect_right_answers_and_deserved_warnings(steady_trial);
}

TEST_F(Campaign, StepsInTimeThatAreCalledSolvedAreRight) {
  expect_right_answers_and_deserved_warnings(reacting_trial);
}

TEST_F(Campaign, SeparableProblemsAreAllSolvedAndRight) {
  if (!direct::has_fftw()) GTEST_SKIP() << "this build has no direct solver";
  Tallies tallies = expect_right_answers(separable_trial);
  EXPECT_EQ(tallies["all"].unsolved, 0);
  // A u that is constant to its last bits has no range to prove an error small against.
  EXPECT_LE(tallies["all"].warned_but_right, 1 + tallies["all"].warned / 4);
  fmt::print("{:>10} {:>11}\n", "iterations", "direct runs");
  for (const auto& [iterations, runs] : tallies["direct"].runs_by_iterations) {
    fmt::print("{:10} {:11}\n", iterations, runs);
    EXPECT_LE(iterations, 10);
  }
}

// The bound takes the poorest k on the narrowest face for every face. Where both are extreme, it
// cannot prove some right answers to be so.
void expect_few_needless_warnings(const Tally& tally) {
  EXPECT_LE(tally.warned_but_right, 1 + tally.runs / 25);
}

TEST_F(Campaign, ReshapedProblemsThatAreCalledSolvedAreRight) {
  Tallies tallies = expect_right_answers(reshaped_trial);
  EXPECT_EQ(tallies[best_iterative].unsolved, 0);
  expect_few_needless_warnings(tallies["all"]);
}

TEST_F(Campaign, ReshapedSeparableProblemsAreAllSolvedAndRight) {
  if (!direct::has_fftw()) GTEST_SKIP() << "this build has no direct solver";
  Tallies tallies = expect_right_answers(reshaped_separable_trial);
  EXPECT_EQ(tallies["all"].unsolved, 0);
  expect_few_needless_warnings(tallies["all"]);
}

// An absolute tolerance is enough alone, so it can play a rule that looks only at max|r|.
TEST_F(Campaign, CatchesARuleThatTrustsTheLargestResidual) {
  int fooled = 0;
  for (int seed = 0; seed < 100 && fooled < 3; ++seed) {
    auto [problem, exact, row] = steady_trial(seed);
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
