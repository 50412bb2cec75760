// A caller may use FFTW too, which keeps one store of wisdom for the whole process.
#include <fftw3.h>

#include "halolab/field/statistics.hpp"
#include "solver/support/one_rank.hpp"

namespace halolab::testing {
namespace {

class CallersWisdom : public OneRankWithFftw {};

// The plans that the solver may make for a line of this length. Returns how many FFTW gave.
int plan_as_the_caller(int length, unsigned effort) {
  const std::unique_ptr<fftw_complex, void (*)(void*)> in(fftw_alloc_complex(length), fftw_free);
  const std::unique_ptr<fftw_complex, void (*)(void*)> out(fftw_alloc_complex(length), fftw_free);
  int made = 0;
  for (const int count : {length, length / 2}) {
    for (const int sign : {FFTW_FORWARD, FFTW_BACKWARD}) {
      fftw_plan plan =
          fftw_plan_dft_1d(count, in.get(), out.get(), sign, effort | FFTW_DESTROY_INPUT);
      made += plan != nullptr ? 1 : 0;
      fftw_destroy_plan(plan);
    }
  }
  return made;
}

// With like ends and with unlike ones. The layers leave only x for the transform.
std::vector<std::uint64_t> checksums_with_lines_of(int length) {
  std::vector<std::uint64_t> checksums;
  for (const BoundaryType right : {BoundaryType::dirichlet, BoundaryType::neumann}) {
    Case problem{.grid = {{length}, {5}},
                 .source = noise,
                 .k = [](double, double y) { return 1 + y; },
                 .options = {.method = Method::direct}};
    problem.boundaries[Side::right] = {right};
    checksums.push_back(checksum(alone(), Solved(problem).u()));
  }
  return checksums;
}

TEST_F(CallersWisdom, ChangesNoBitAndSurvivesASolve) {
  constexpr unsigned only_if_measured = FFTW_MEASURE | FFTW_WISDOM_ONLY;
  for (const int length : {360, 512}) {
    fftw_forget_wisdom();
    const std::vector<std::uint64_t> expected = checksums_with_lines_of(length);
    EXPECT_EQ(plan_as_the_caller(length, only_if_measured), 0);
    EXPECT_EQ(plan_as_the_caller(length, FFTW_MEASURE), 4);
    EXPECT_EQ(checksums_with_lines_of(length), expected);
    EXPECT_EQ(plan_as_the_caller(length, only_if_measured), 4);
  }
}

}  // namespace
}  // namespace halolab::testing
