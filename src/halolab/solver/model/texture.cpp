#include "halolab/solver/model/texture.hpp"

#include <algorithm>
#include <cmath>

namespace halolab {
namespace {

// The middle of one of so many equal parts.
int middle_of_part(const Range& range, int part, int parts) {
  return range.begin + static_cast<int>((part + 0.5) / parts * range.size());
}

std::vector<Range> windows_along(const Range& cells) {
  constexpr int most_windows = 4;
  constexpr int half_width = 8;
  const int count = std::clamp(cells.size() / (2 * half_width), 1, most_windows);
  std::vector<Range> windows;
  for (int n = 0; n < count; ++n) {
    const int middle = middle_of_part(cells, n, count);
    windows.push_back(cells.within({middle - half_width, middle + half_width}));
  }
  return windows;
}

// What the windows have shown so far.
class Tally {
 public:
  void add(const Box& window, PerDirection<std::vector<double>> values) {
    PerDirection<Cells> k;
    for (const Along along : both_directions) {
      close_holes(component(values, along));
      component(k, along) = Cells::over(component(values, along).data(), window);
      add_opposite_faces(window, offset(upper_side(along)), component(k, along));
    }
    for (int j = window.y.begin; j < window.y.end; j += 2) {
      for (int i = window.x.begin; i < window.x.end; i += 2)
        add_block(window.within({{i, i + 2}, {j, j + 2}}), k);
    }
  }

  Texture texture() const {
    return {anisotropies_, static_cast<double>(unlike_pairs_) / std::max(pairs_, 1), has_holes_};
  }

 private:
  // A k that is missing or wrong counts as zero.
  void close_holes(std::vector<double>& values) {
    for (double& k : values) {
      if (k >= least_coefficient && std::isfinite(k)) continue;
      k = 0.0;
      has_holes_ = true;
    }
  }

  void add_opposite_faces(const Box& window, Offset step, Cells k) {
    visit_cells(window, [&](int i, int j) {
      if (!window.contains(i - step.x, j - step.y) || !window.contains(i + step.x, j + step.y))
        return;
      const double lower_resistance = 1 / k(i, j) + 1 / k(i - step.x, j - step.y);
      const double upper_resistance = 1 / k(i, j) + 1 / k(i + step.x, j + step.y);
      const auto [least, most] = std::minmax(lower_resistance, upper_resistance);
      ++pairs_;
      unlike_pairs_ += most > 10 * least ? 1 : 0;
    });
  }

  void add_block(const Box& block, const PerDirection<Cells>& k) {
    double logarithm = 0.0;
    visit_cells(block, [&](int i, int j) {
      if (k.x(i, j) > 0 && k.y(i, j) > 0) logarithm += std::log(k.x(i, j) / k.y(i, j));
    });
    anisotropies_.push_back(std::exp(logarithm / static_cast<double>(block.cells())));
  }

  std::vector<double> anisotropies_;
  int pairs_ = 0;
  int unlike_pairs_ = 0;
  bool has_holes_ = false;
};

}  // namespace

Texture sample_texture(const Box& cells, const ReadWindow& read) {
  Tally tally;
  for (const Range& rows : windows_along(cells.y)) {
    for (const Range& columns : windows_along(cells.x))
      tally.add({columns, rows}, read({columns, rows}));
  }
  return tally.texture();
}

Texture sample_texture(const Box& tile, const Equation& equation) {
  return sample_texture(tile, [&equation](const Box& window) {
    PerDirection<std::vector<double>> values;
    for (const Along along : both_directions) {
      const HostCoefficient k(equation.k_across(lower_side(along)), window);
      visit_cells(window, [&](int i, int j) { component(values, along).push_back(k(i, j)); });
    }
    return values;
  });
}

std::vector<double> sample_stretches(const Grid& grid, Coordinates coordinates, const Box& cells,
                                     const Texture& texture) {
  constexpr int samples_each_way = 32;
  const std::vector<double>& anisotropies = texture.anisotropies;
  std::vector<double> stretches;
  for (int row = 0; row < samples_each_way; ++row) {
    const int j = middle_of_part(cells.y, row, samples_each_way);
    const double shrinkage =
        coordinates == Coordinates::spherical ? std::cos(grid.y.centre(j) * radians_a_degree) : 1.0;
    for (int column = 0; column < samples_each_way; ++column) {
      const double width = grid.x.width(middle_of_part(cells.x, column, samples_each_way));
      // The blocks take turns, wherever they lay.
      const double anisotropy = anisotropies[stretches.size() % anisotropies.size()];
      const double aspect = width * shrinkage / grid.y.width(j) / std::sqrt(anisotropy);
      const double side_by_side = aspect < 1 ? grid.x.cells : grid.y.cells;
      stretches.push_back(std::min(std::max(aspect, 1 / aspect), side_by_side));
    }
  }
  return stretches;
}

}  // namespace halolab
