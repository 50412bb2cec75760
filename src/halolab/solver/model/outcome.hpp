#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "halolab/names.hpp"

namespace halolab {

enum class Status {
  converged,
  roundoff,   // as small as doubles allow
  completed,  // ran the fixed number of iterations that zero tolerances ask for
  not_converged,
  diverged,
  interrupted,
};

constexpr auto names(Status) {
  return std::array{"converged",     "roundoff", "completed",
                    "not-converged", "diverged", "interrupted"};
}

// The largest true residual at one iteration, and its cell.
struct Check {
  std::int64_t iteration = 0;
  double residual = 0.0;
  int i = 0;
  int j = 0;

  bool operator==(const Check&) const = default;
};

// Upper bounds on an answer's errors, against the exact solution of the discrete problem. With
// aggregation or a direct solve, that of u may be an estimate with a wide margin. Infinity stands
// for unknown.
struct Accuracy {
  double u = std::numeric_limits<double>::infinity();     // in any cell, over the range of u
  double flow = std::numeric_limits<double>::infinity();  // through any side, over the total flow

  double worst() const { return u > flow ? u : flow; }
  bool operator==(const Accuracy&) const = default;
};

// The same on every rank.
struct Outcome {
  Status status = Status::interrupted;
  std::int64_t iterations = 0;
  std::vector<Check> history;  // never empty; unless interrupted, the last is of the final u
  double scale = 0.0;          // what the relative tolerance multiplies
  double mean_removed = 0.0;   // from b, in a singular problem
  Accuracy accuracy{};
  double source_total = 0.0;  // the integral of f, less the mean removed: what the outflows balance
  // Solved as far as doubles allow, yet to an accuracy worse than asked for, and than 1e-4.
  bool spoilt_by_roundoff = false;
  // Signs that the problem is not the one that was meant, such as a wall that holds no cell.
  std::vector<std::string> warnings{};

  bool solved() const { return status == Status::converged || status == Status::roundoff; }
};

}  // namespace halolab
