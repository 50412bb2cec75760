#pragma once

#include <cstdint>
#include <halolab/halolab.hpp>
#include <vector>

// The problems on which the smoother's weights are scored.
namespace halolab::tuner {

struct Problem {
  Domain domain;
  Array source;
  int cycles;
  WallValues walls{};
  double reaction = 0.0;
  Method method = Method::multigrid;
};

// The benchmark, a ramp and periodic waves: the first cycles should all but solve these.
std::vector<Problem> smooth_problems();
// Small, with any walls, stretched cells, reactions and CG, so that no kind of error is neglected.
std::vector<Problem> random_problems(int count, std::uint64_t seed);

// The decades by which the real solver has lowered the residual after the problem's cycles.
double decades_gained(const Problem& problem);

}  // namespace halolab::tuner
