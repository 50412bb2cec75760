#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <fstream>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

// The problems of scripts/benchmark, sharing no code with halolab.
namespace peers {

// A cell's coupling to its four neighbours. A wall adds to the centre alone.
struct Stencil {
  double centre = 0.0;
  double west = 0.0;
  double south = 0.0;
  double east = 0.0;
  double north = 0.0;
  double to_walls = 0.0;    // the part of the centre that walls add
  double from_walls = 0.0;  // their part of the right-hand side
};

// -div(k grad u) = f on the unit square, in n × n cells, with u = 0 on the walls. In a medium,
// u = 1 on the left drives a flow to the right instead, and none leaves by the top or the bottom.
struct Problem {
  int n = 1;
  bool disc = false;
  std::vector<double> medium{};        // k in each cell, x fastest
  std::vector<double> given_source{};  // likewise f, in place of the polynomial

  bool uniform() const { return !disc && medium.empty(); }
  double centre(int index) const { return (index + 0.5) / n; }
  bool inside(int i, int j) const { return 0 <= i && i < n && 0 <= j && j < n; }

  double k(int i, int j) const {
    if (!medium.empty()) return medium[static_cast<std::size_t>(j) * n + i];
    const double x = centre(i) - 0.47;
    const double y = centre(j) - 0.53;
    return disc && x * x + y * y < 0.23 * 0.23 ? 1000.0 : 1.0;
  }
  double source(int i, int j) const {
    if (!given_source.empty()) return given_source[static_cast<std::size_t>(j) * n + i];
    if (!uniform()) return disc ? 1.0 : 0.0;
    const double xx = centre(i) * centre(i);
    const double yy = centre(j) * centre(j);
    return 2 * ((1 - 6 * xx) * yy * (1 - yy) + (1 - 6 * yy) * xx * (1 - xx));
  }
  bool has_exact() const { return uniform() && given_source.empty(); }
  double exact(int i, int j) const {
    const double xx = centre(i) * centre(i);
    const double yy = centre(j) * centre(j);
    return (xx - xx * xx) * (yy * yy - yy);
  }

  Stencil stencil(int i, int j) const {
    const double own = k(i, j);
    const double per_area = static_cast<double>(n) * n;
    double diagonal = 0.0;
    double to_walls = 0.0;
    const auto couple = [&](int other_i, int other_j) {
      if (!inside(other_i, other_j)) {
        if (medium.empty() || other_j == j) to_walls += 2 * own * per_area;
        return 0.0;
      }
      const double other = k(other_i, other_j);
      const double face = 2 * own * other / (own + other) * per_area;
      diagonal += face;
      return -face;
    };
    Stencil row{0.0, couple(i - 1, j), couple(i, j - 1), couple(i + 1, j), couple(i, j + 1)};
    row.centre = diagonal + to_walls;
    row.to_walls = to_walls;
    if (!medium.empty() && i == 0) row.from_walls = 2 * own * per_area;
    return row;
  }
};

// A field of n × n raw doubles, or none for an empty path.
inline std::vector<double> read_field(const std::string& path, int n) {
  if (path.empty()) return {};
  std::vector<double> field(static_cast<std::size_t>(n) * n);
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(field.data()),
            static_cast<std::streamsize>(field.size() * sizeof(double)));
  if (!file) throw std::runtime_error("cannot read a double for each cell from " + path);
  return field;
}

// The rows from `begin` to before `end` of a field, with a ghost row on each side.
class Rows {
 public:
  Rows(int begin, int end, std::size_t pitch)
      : begin_(begin), end_(end), pitch_(pitch), values_((end - begin + 2) * pitch) {}

  int begin() const { return begin_; }
  int end() const { return end_; }
  double* row(int j) { return &values_[(j - begin_ + 1) * pitch_]; }
  const double* row(int j) const { return &values_[(j - begin_ + 1) * pitch_]; }

 private:
  int begin_;
  int end_;
  std::size_t pitch_;
  std::vector<double> values_;
};

// Over some rows. In a largest magnitude, NaN counts as infinity.
struct Norms {
  double source = 0.0;  // the largest, with the walls' part
  double residual = 0.0;
  double error = 0.0;
  double residual_sum = 0.0;
  double wall_flow = 0.0;  // the sum of its magnitude, in the same units
};

inline Norms norms(const Problem& problem, const Rows& u) {
  const auto raise = [](double& largest, double value) {
    largest = std::isnan(value) ? std::numeric_limits<double>::infinity()
                                : std::max(largest, std::abs(value));
  };
  const auto at = [&](int i, int j) { return problem.inside(i, j) ? u.row(j)[i] : 0.0; };
  Norms result;
  for (int j = u.begin(); j < u.end(); ++j) {
    for (int i = 0; i < problem.n; ++i) {
      const Stencil a = problem.stencil(i, j);
      const double own = at(i, j);
      const double inflow = a.from_walls - a.to_walls * own;
      const double residual = problem.source(i, j) + inflow -
                              (a.west * (at(i - 1, j) - own) + a.east * (at(i + 1, j) - own) +
                               a.south * (at(i, j - 1) - own) + a.north * (at(i, j + 1) - own));
      raise(result.source, problem.source(i, j) + a.from_walls);
      raise(result.residual, residual);
      result.residual_sum += std::abs(residual);
      result.wall_flow += std::abs(inflow);
      raise(result.error, at(i, j) - problem.exact(i, j));
    }
  }
  return result;
}

}  // namespace peers
