#pragma once

#include <memory>
#include <optional>
#include <string>

#include "hypre_method.hpp"

namespace peers {

// A problem in strips of rows over MPI_COMM_WORLD. All is collective.
class HypreSolver {
 public:
  // The problem must outlive it.
  HypreSolver(const Problem& problem, const Settings& settings);

  // The fewest iterations after which is_within(tolerance) holds.
  std::optional<int> iterations_needed(double tolerance, int most);
  // Set-up and exactly so many iterations from u = 0, with no test for convergence.
  double timed_solve(int iterations);

  // Of the present u.
  Norms norms();
  // halolab's tests of the true residual: its largest value, and for a flow through a medium also
  // its integral, which bounds the error of that flow. hypre is spared the test of u.
  bool is_within(double tolerance);
  void save(const std::string& path);

 private:
  Rows solution();

  const Problem& problem_;
  int rank_ = 0;
  int ranks_ = 1;
  int begin_ = 0;
  int end_ = 0;
  std::unique_ptr<Method> method_;
};

}  // namespace peers
