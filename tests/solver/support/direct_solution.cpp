#include "solver/support/direct_solution.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

namespace halolab::testing {
namespace {

Quad magnitude(Quad value) { return value < 0 ? -value : value; }

// Banded elimination that takes each pivot as the sum of its row's conductances. Nothing is ever
// subtracted, so no contrast can spoil the factors.
class Elimination {
 public:
  Elimination(const Case& problem, const std::vector<Branch>& faces)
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
    for (const Branch& face : faces) {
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

// Takes from `values` the mean over the volume of each pocket. `weighted` ones are integrals.
void centre(const std::vector<Quad>& volumes, const FloodFill& parts, bool weighted,
            std::vector<Quad>& values) {
  for (const std::vector<int>& pocket : parts.pockets) {
    Quad sum = 0;
    Quad size = 0;
    for (const int cell : pocket) {
      sum += weighted ? values[cell] : values[cell] * volumes[cell];
      size += volumes[cell];
    }
    for (const int cell : pocket) {
      const Quad mean = weighted ? sum / size * volumes[cell] : sum / size;
      const bool is_all_mean = magnitude(values[cell] - mean) < 1e-30 * magnitude(mean);
      values[cell] = is_all_mean ? 0 : values[cell] - mean;
    }
  }
}

}  // namespace

DirectSolution::DirectSolution(const Case& problem)
    : nx_(problem.grid.x.cells),
      parts_(problem),
      u_(problem.grid.cells()),
      held_(u_.size(), NAN),
      of_parts_(problem.parts),
      of_regions_(problem.regions) {
  const auto& [x, y] = problem.grid;
  for (const Side side : edges) {
    if (problem.boundaries[side].type != BoundaryType::dirichlet || problem.faces[side]) continue;
    datum_ = problem.wall_value(side, side == Side::right ? x.cells - 1 : 0,
                                side == Side::top ? y.cells - 1 : 0);
  }
  std::vector<Branch> branches;
  std::vector<Quad> sources(u_.size());
  for (int cell = 0; cell < std::ssize(u_); ++cell) {
    const int i = cell % nx_;
    const int j = cell / nx_;
    volumes_.push_back(volume_of(problem, i, j));
    if (problem.region_at(i, j) != 0) held_[cell] = problem.at(problem.held, i, j);
    if (parts_.is_hole(cell)) continue;
    sources[cell] = problem.at(problem.source, i, j) * volumes_[cell];
    for (const PointSource& point : problem.points) {
      if (point.x == x.centre(i) && point.y == y.centre(j)) sources[cell] += point.strength;
    }
    total_flow_ += magnitude(sources[cell]);
    for (const Branch& branch : branches_of(problem, cell, datum_)) branches.push_back(branch);
  }
  solve(problem, branches, sources);
  measure(problem, branches);
}

void DirectSolution::solve(const Case& problem, const std::vector<Branch>& branches,
                           const std::vector<Quad>& sources) {
  Elimination elimination(problem, branches);
  for (int round = 0; round < 6; ++round) {
    std::vector<Quad> residual = sources;
    for (const Branch& branch : branches) residual[branch.cell] -= branch.outflow(u_);
    centre(volumes_, parts_, /*weighted=*/true, residual);
    elimination.add_solution(residual, u_);
    centre(volumes_, parts_, /*weighted=*/false, u_);
  }
}

void DirectSolution::measure(const Case& problem, const std::vector<Branch>& branches) {
  using Kind = Branch::Kind;
  std::vector<Quad> values;
  for (int cell = 0; cell < std::ssize(u_); ++cell) {
    if (!std::isnan(held_[cell])) values.push_back(held_[cell]);
    if (!parts_.is_hole(cell) && (parts_.pocket_of[cell] < 0 || u_[cell] != 0))
      values.push_back(value_of(cell));
  }
  if (values.empty()) values = {0};
  // Walls that hold one value, but for its last bits, make a flat u, and so can a reaction. Its
  // size must then serve.
  const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
  const Quad height = magnitude(*lowest);
  const auto is_idle = [&](const Branch& branch) {
    return branch.far >= 0 ||
           magnitude(branch.outflow(u_)) <= 4 * DBL_EPSILON * branch.conductance * height;
  };
  const bool is_constant = *highest - *lowest <= 16 * DBL_EPSILON * height;
  const bool flat =
      is_constant && total_flow_ == 0 && std::all_of(branches.begin(), branches.end(), is_idle);
  range_ =
      flat || (is_constant && (problem.c || problem.uniform_c > 0)) ? height : *highest - *lowest;

  const bool has_source = total_flow_ > 0;
  Quad resistance = 0;
  std::vector<Quad> held_to;
  for (const Branch& branch : branches) {
    const Quad outflow = branch.outflow(u_);
    if (branch.kind == Kind::wall || branch.kind == Kind::periodic)
      outflow_[branch.side] += outflow;
    if (branch.kind == Kind::wall && branch.number != 0) of_parts_[branch.number - 1] += outflow;
    if (branch.kind == Kind::region) of_regions_[branch.number - 1] += outflow;
    if (branch.kind == Kind::reaction) reaction_total_ += outflow;
    if (branch.kind == Kind::wall || branch.kind == Kind::region)
      total_flow_ += flat ? branch.conductance * height : magnitude(outflow);
    if (branch.far < 0 && branch.conductance > 0)
      held_to.push_back(branch.supply / branch.conductance);
    if (parts_.has_holes && branch.conductance > 0)
      resistance = std::max(resistance, u_.size() / branch.conductance);
  }
  // Holes may cut every path. Flows are then held against a trickle that passes through every cell.
  if (resistance == 0 || has_source || held_to.empty()) return;
  const auto [least, most] = std::minmax_element(held_to.begin(), held_to.end());
  total_flow_ = std::max(total_flow_, 1e-10 * std::max(range_, *most - *least) / resistance);
}

Accuracy DirectSolution::errors_of(const Field& u, const Flows& flows) const {
  const auto relative = [](Quad error, Quad size) {
    const double ratio = error == 0 ? 0.0 : static_cast<double>(magnitude(error) / size);
    return std::isnan(ratio) ? INFINITY : ratio;
  };
  const HostField found = to_host(u);
  Accuracy errors{0.0, 0.0};
  for (int cell = 0; cell < std::ssize(u_); ++cell) {
    const double value = found.cells()(cell % nx_, cell / nx_);
    if (parts_.is_hole(cell) &&
        (std::isnan(held_[cell]) ? std::isnan(value) : value == held_[cell]))
      continue;
    const Quad error = parts_.is_hole(cell) ? INFINITY : value - value_of(cell);
    errors.u = std::max<double>(errors.u, relative(error, range_));
  }
  const auto compare = [&](double flow, Quad exact) {
    errors.flow = std::max<double>(errors.flow, relative(flow - exact, total_flow_));
  };
  for (const Side side : edges) compare(flows.outflow[side], outflow_[side]);
  for (std::size_t n = 0; n < of_parts_.size(); ++n) compare(flows.parts.at(n), of_parts_[n]);
  for (std::size_t n = 0; n < of_regions_.size(); ++n) compare(flows.regions.at(n), of_regions_[n]);
  compare(flows.reaction_total, reaction_total_);
  return errors;
}

}  // namespace halolab::testing
