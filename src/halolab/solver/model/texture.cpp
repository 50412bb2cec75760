#include "halolab/solver/model/texture.hpp"

#include <algorithm>
#include <cmath>

namespace halolab {
namespace {

// The middle of one of so many equal parts.
int middle_of_part(const Range& range, int part, int parts) {
  return range.begin + static_cast<int>((part + 0.5) / parts * range.size());
}

// No two lie in the same sixteenth of the columns, or of the rows, and one is near the centre.
std::vector<Box> windows_in(const Box& cells) {
  constexpr int count = 16;
  constexpr int half_width = 8;
  const auto around = [](const Range& range, int part) {
    const int middle = middle_of_part(range, part, count);
    return range.within({middle - half_width, middle + half_width});
  };
  std::vector<Box> windows(count);
  for (int n = 0; n < count; ++n)
    windows[n] = {around(cells.x, n), around(cells.y, 7 * (n + 1) % count)};
  return windows;
}

// Of the values above 0, if there are any.
double geometric_mean(const Box& box, Cells values) {
  double logarithms = 0.0;
  int count = 0;
  visit_cells(box, [&](int i, int j) {
    if (values(i, j) == 0) return;
    logarithms += std::log(values(i, j));
    ++count;
  });
  return count > 0 ? std::exp(logarithms / count) : 0.0;
}

// What the windows have shown so far.
class Tally {
 public:
  void add(const Box& window, WindowValues values) {
    PerDirection<Cells> k;
    for (const Along along : both_directions) {
      close_holes(component(values.k, along), values.region);
      component(k, along) = Cells::over(component(values.k, along).data(), window);
      add_opposite_faces(window, offset(upper_side(along)), component(k, along));
    }
    const Cells c = Cells::over(values.c.data(), window);
    for (int j = window.y.begin; j < window.y.end; j += 2) {
      for (int i = window.x.begin; i < window.x.end; i += 2) {
        const Box block = window.within({{i, i + 2}, {j, j + 2}});
        blocks_.push_back({{geometric_mean(block, k.x), geometric_mean(block, k.y)}, c(i, j)});
      }
    }
  }

  Texture texture() const {
    return {blocks_, static_cast<double>(unlike_pairs_) / std::max(pairs_, 1), has_holes_};
  }

 private:
  // A region's cells count as holes, and so do those whose k is missing or wrong.
  void close_holes(std::vector<double>& k, const std::vector<double>& region) {
    for (std::size_t n = 0; n < k.size(); ++n) {
      if (k[n] >= least_coefficient && std::isfinite(k[n]) && region[n] == 0) continue;
      k[n] = 0.0;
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

  std::vector<Texture::Block> blocks_;
  int pairs_ = 0;
  int unlike_pairs_ = 0;
  bool has_holes_ = false;
};

}  // namespace

Texture sample_texture(const Box& cells, const std::function<WindowValues(const Box&)>& read) {
  Tally tally;
  for (const Box& window : windows_in(cells)) tally.add(window, read(window));
  return tally.texture();
}

Texture sample_texture(const Box& tile, const Equation& equation) {
  return sample_texture(tile, [&equation](const Box& window) {
    const auto read = [&window](const Coefficient& coefficient) {
      return listed(window, HostCoefficient(coefficient, window));
    };
    return WindowValues{
        {read(equation.k_across(Side::left)), read(equation.k_across(Side::bottom))},
        read(equation.c),
        read(equation.region)};
  });
}

CouplingSample sample_couplings(const Outline& outline, const Box& cells, const Texture& texture) {
  constexpr int each_way = 32;
  const auto& [x, y] = outline.grid;
  const double unit = unit_length(outline.coordinates, outline.radius);
  const bool is_sphere = outline.coordinates == Coordinates::spherical;
  CouplingSample sample{.cells = {}, .roughness = texture.roughness};
  for (int row = 0; row < each_way; ++row) {
    const int j = middle_of_part(cells.y, row, each_way);
    const double shrinkage = is_sphere ? std::cos(y.centre(j) * radians_a_degree) : 1.0;
    const double height = unit * y.width(j);
    for (int column = 0; column < each_way; ++column) {
      const double width = unit * shrinkage * x.width(middle_of_part(cells.x, column, each_way));
      // The blocks take turns, wherever they lay.
      const Texture::Block& block = texture.blocks[sample.cells.size() % texture.blocks.size()];
      const double along_x = block.k.x / (width * width);
      const double along_y = block.k.y / (height * height);
      const auto [weak, strong] = std::minmax(along_x, along_y);
      const double side_by_side = along_x > along_y ? x.cells : y.cells;
      sample.cells.push_back(
          strong > 0 ? CouplingSample::Cell{std::min(std::sqrt(strong / weak), side_by_side),
                                            block.c / (along_x + along_y)}
                     : CouplingSample::Cell{.sink = INFINITY});
    }
  }
  return sample;
}

}  // namespace halolab
