#include "solver/direct_solution.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

namespace halolab::testing {
namespace {

Quad magnitude(Quad value) { return value < 0 ? -value : value; }

// What flows out of a cell through one face is conductance * (u - far u) - supply.
struct Face {
  int cell;
  int far;  // -1 beyond a wall, where u counts as zero
  Side side;
  bool on_edge;
  Quad conductance = 0;
  Quad supply = 0;

  Quad outflow(const std::vector<Quad>& u) const {
    return conductance * (u[cell] - (far < 0 ? 0 : u[far])) - supply;
  }
};

Face face_of(const Case& problem, Quad datum, int i, int j, Side side) {
  const auto& [x, y] = problem.grid;
  const Boundary& wall = problem.boundaries[side];
  const Quad h = offset(side).x != 0 ? x.spacing() : y.spacing();
  const Quad length = offset(side).x != 0 ? y.spacing() : x.spacing();
  const Quad k = problem.k_at(i, j);
  const int far_i = i + offset(side).x;
  const int far_j = j + offset(side).y;
  Face face{j * x.cells + i, -1, side, !problem.grid.box().contains(far_i, far_j)};
  if (!face.on_edge || wall.type == BoundaryType::periodic) {
    const Quad far_k = problem.k_at(wrapped(far_i, x.cells), wrapped(far_j, y.cells));
    face.far = wrapped(far_j, y.cells) * x.cells + wrapped(far_i, x.cells);
    if (k > 0 && far_k > 0) face.conductance = 2 / (1 / k + 1 / far_k) * length / h;
    return face;
  }
  if (k == 0) return face;
  const Quad value = problem.wall_value(side, i, j);
  if (wall.type == BoundaryType::neumann) {
    face.supply = value * length;
  } else if (wall.type == BoundaryType::dirichlet) {
    face.conductance = 2 * k * length / h;
    face.supply = face.conductance * (value - datum);
  } else {
    const Quad gain = length / (1 + wall.alpha * h / (2 * k));
    face.conductance = gain * wall.alpha;
    face.supply = gain * (value - wall.alpha * datum);
  }
  return face;
}

// Banded elimination that takes each pivot as the sum of its row's conductances. Nothing is ever
// subtracted, so no contrast can spoil the factors.
class Elimination {
 public:
  Elimination(const Case& problem, const std::vector<Face>& faces)
      : place_(problem.grid.cells()), pivots_(place_.size()) {
    // Taking a ring's cells from both ends in turn keeps the band narrow.
    const auto turn = [](int n, int count, bool ring) {
      return !ring ? n : 2 * n < count ? 2 * n : 2 * (count - n) - 1;
    };
    const int nx = problem.grid.x.cells;
    for (int cell = 0; cell < std::ssize(place_); ++cell) {
      place_[cell] = turn(cell / nx, problem.grid.y.cells, periodic_y(problem.boundaries)) * nx +
                     turn(cell % nx, nx, periodic_x(problem.boundaries));
    }
    band_ = (periodic_y(problem.boundaries) ? 2 * nx : nx) + 1;
    ties_.resize(place_.size() * band_);
    for (const Face& face : faces) {
      const int distance = face.far < 0 ? 0 : place_[face.far] - place_[face.cell];
      if (face.far < 0 || distance > 0) {
        row(place_[face.cell])[distance] += static_cast<double>(face.conductance);
      }
    }
    for (int n = 0; n < std::ssize(place_); ++n) eliminate(n);
  }

  void add_solution(const std::vector<Quad>& sources, std::vector<Quad>& u) {
    const int count = static_cast<int>(place_.size());
    std::vector<double> v(count + band_);
    for (int cell = 0; cell < count; ++cell) v[place_[cell]] = static_cast<double>(sources[cell]);
    for (int n = 0; n < count; ++n) {
      v[n] = pivots_[n] > 0 ? v[n] / pivots_[n] : 0.0;  // the last cell of a pocket
      for (int d = 1; d < band_; ++d) v[n + d] += row(n)[d] * v[n];
    }
    for (int n = count - 2; n >= 0; --n) {
      for (int d = 1; d < band_ && pivots_[n] > 0; ++d) v[n] += row(n)[d] / pivots_[n] * v[n + d];
    }
    for (int cell = 0; cell < count; ++cell) u[cell] += v[place_[cell]];
  }

 private:
  // The conductance to the walls, and then those to the cells that follow.
  double* row(int n) { return &ties_[static_cast<std::size_t>(n) * band_]; }

  void eliminate(int n) {
    const double* own = row(n);
    pivots_[n] = std::accumulate(own, own + band_, 0.0);
    for (int d = 1; d < band_; ++d) {
      if (own[d] == 0) continue;
      const double part = own[d] / pivots_[n];
      double* other = row(n + d);
      other[0] += part * own[0];
      for (int e = d + 1; e < band_; ++e) other[e - d] += part * own[e];
    }
  }

  std::vector<int> place_;
  std::vector<double> pivots_;
  std::vector<double> ties_;
  int band_ = 0;
};

void centre(const FloodFill& parts, std::vector<Quad>& values) {
  for (const std::vector<int>& pocket : parts.pockets) {
    const Quad first = values[pocket.front()];  // so that a constant leaves exactly nothing
    Quad sum = 0;
    for (const int cell : pocket) sum += values[cell] -= first;
    for (const int cell : pocket) values[cell] -= sum / pocket.size();
  }
}

}  // namespace

DirectSolution::DirectSolution(const Case& problem)
    : nx_(problem.grid.x.cells), parts_(problem), u_(problem.grid.cells()) {
  const auto& [x, y] = problem.grid;
  for (const Side side : edges) {
    if (problem.boundaries[side].type != BoundaryType::dirichlet) continue;
    datum_ = problem.wall_value(side, side == Side::right ? x.cells - 1 : 0,
                                side == Side::top ? y.cells - 1 : 0);
  }
  std::vector<Face> faces;
  std::vector<Quad> sources;
  for (int j = 0; j < y.cells; ++j) {
    for (int i = 0; i < x.cells; ++i) {
      if (parts_.is_hole(j * nx_ + i)) {
        sources.push_back(0);
        continue;
      }
      const Quad f = problem.source ? problem.source(x.centre(i), y.centre(j)) : 0.0;
      total_flow_ += magnitude(sources.emplace_back(f * x.spacing() * y.spacing()));
      for (const Side side : edges) faces.push_back(face_of(problem, datum_, i, j, side));
    }
  }

  Elimination elimination(problem, faces);
  for (int round = 0; round < 6; ++round) {
    std::vector<Quad> residual = sources;
    for (const Face& face : faces) residual[face.cell] -= face.outflow(u_);
    centre(parts_, residual);
    elimination.add_solution(residual, u_);
    centre(parts_, u_);
  }
  // Walls that hold one level, but for its last bits, make a flat u. Its size must then serve.
  std::vector<Quad> values;
  for (int cell = 0; cell < std::ssize(u_); ++cell) {
    if (!parts_.is_hole(cell) && (parts_.pocket_of[cell] < 0 || u_[cell] != 0))
      values.push_back(value_of(cell));
  }
  if (values.empty()) values = {0};
  const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
  const Quad level = magnitude(*lowest);
  const auto is_idle = [&](const Face& face) {
    return face.far >= 0 ||
           magnitude(face.outflow(u_)) <= 4 * DBL_EPSILON * face.conductance * level;
  };
  const bool flat = total_flow_ == 0 && *highest - *lowest <= 2 * DBL_EPSILON * level &&
                    std::all_of(faces.begin(), faces.end(), is_idle);
  range_ = flat ? level : *highest - *lowest;
  for (const Face& face : faces) {
    if (face.on_edge) outflow_[face.side] += face.outflow(u_);
    if (face.far < 0) total_flow_ += flat ? face.conductance * level : magnitude(face.outflow(u_));
  }
  // Holes may cut every path. Flows are then held against one that passes through every cell.
  Quad resistance = 0;
  for (const Face& face : faces) {
    if (parts_.has_holes && face.conductance > 0)
      resistance = std::max(resistance, u_.size() / face.conductance);
  }
  if (resistance > 0) total_flow_ = std::max(total_flow_, range_ / resistance);
}

Accuracy DirectSolution::errors_of(const Field& u, const PerEdge<double>& outflow) const {
  const auto relative = [](Quad error, Quad size) {
    const double ratio = error == 0 ? 0.0 : static_cast<double>(magnitude(error) / size);
    return std::isnan(ratio) ? INFINITY : ratio;
  };
  const HostField found = to_host(u);
  Accuracy errors{0.0, 0.0};
  for (int cell = 0; cell < std::ssize(u_); ++cell) {
    const double value = found.cells()(cell % nx_, cell / nx_);
    if (parts_.is_hole(cell) && std::isnan(value)) continue;
    const Quad error = parts_.is_hole(cell) ? INFINITY : value - value_of(cell);
    errors.u = std::max<double>(errors.u, relative(error, range_));
  }
  for (const Side side : edges) {
    errors.flow =
        std::max<double>(errors.flow, relative(outflow[side] - outflow_[side], total_flow_));
  }
  return errors;
}

}  // namespace halolab::testing
