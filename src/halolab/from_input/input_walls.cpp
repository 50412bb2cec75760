#include "halolab/from_input/walls_and_regions.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "halolab/input/expression.hpp"
#include "halolab/input/spelling.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

// The faces of one side that a tile touches.
class WallBuilder {
 public:
  WallBuilder(const FieldBuilder& builder, DataTiles& data, Side side)
      : builder_(builder),
        config_(builder.config),
        data_(data),
        side_(side),
        upright_(offset(side).x != 0),
        cells_(rim(builder.tile(), side, 1)),
        range_(upright_ ? cells_.y : cells_.x) {}

  std::vector<WallFace> faces(const CellSet& closed) const {
    std::vector<WallFace> faces(range_.size());
    for_each_part([&](int part, const WallInput& wall) {
      if (part != 0) mark(part, closed, faces);
      const std::vector<double> alphas = values_of(wall.alpha);
      for (int n = 0; n < range_.size(); ++n) {
        if (faces[n].part == part) faces[n].condition = {wall.type, alphas[n]};
      }
    });
    return faces;
  }

  std::vector<double> values(const std::optional<std::vector<WallFace>>& faces) const {
    std::vector<double> values(range_.size());
    for_each_part([&](int part, const WallInput& wall) {
      const std::vector<double> given = values_of(wall.value);
      for (int n = 0; n < range_.size(); ++n) {
        if (!faces || (*faces)[n].part == part) values[n] = given[n];
      }
    });
    return values;
  }

 private:
  // What is left of the side comes last, as part 0.
  template <class Visit>
  void for_each_part(const Visit& visit) const {
    for (int part = 1; part <= std::ssize(config_.parts); ++part) {
      if (config_.parts[part - 1].side == side_) visit(part, config_.parts[part - 1].wall);
    }
    visit(0, config_.walls[side_]);
  }

  // These locate the cell beside face n.
  int column_of(int n) const { return cells_.x.begin + (upright_ ? 0 : n); }
  int row_of(int n) const { return cells_.y.begin + (upright_ ? n : 0); }

  std::vector<double> read(const StoredArray& array) const {
    std::vector<double> values =
        builder_.arrays.read_line(array, target_of(config_, side_), range_);
    if (array.missing) replace_missing(Cells::over(values.data(), cells_), cells_, *array.missing);
    return values;
  }

  std::vector<double> evaluate(const Formula& formula) const {
    const Axis& across = upright_ ? config_.grid.x : config_.grid.y;
    const std::vector<double> wall{offset(side_).x + offset(side_).y < 0 ? across.lower
                                                                         : across.upper};
    const std::vector<double> faces =
        centres_of(upright_ ? config_.grid.y : config_.grid.x, range_);
    std::vector<double> values(range_.size());
    Expression(formula.text, config_.constants, formula.data)
        .tabulate({upright_ ? wall : faces, upright_ ? faces : wall, values.data(), 1,
                   starting_at(data_.of(formula), column_of(0), row_of(0))});
    return values;
  }

  std::vector<double> values_of(const FieldInput& input) const {
    return blamed_on(input.origin, [&] {
      if (const auto* array = std::get_if<StoredArray>(&input.from)) return read(*array);
      if (const auto* formula = std::get_if<Formula>(&input.from)) return evaluate(*formula);
      return std::vector<double>(range_.size(), *input.number());
    });
  }

  void mark(int part, const CellSet& closed, std::vector<WallFace>& faces) const {
    const FieldInput& where = config_.parts[part - 1].where;
    const std::vector<double> inside = values_of(where);
    for (int n = 0; n < range_.size(); ++n) {
      const int i = column_of(n);
      const int j = row_of(n);
      const bool is_missing = !std::isfinite(inside[n]);
      if (inside[n] == 0 || (is_missing && closed.contains(i, j))) continue;
      const int other = std::exchange(faces[n].part, part);
      if (!is_missing && other == 0) continue;
      const std::string at = " at " + face_text(config_.grid, side_, i, j);
      const std::string fault =
          is_missing ? with_cause("is not finite" + at, builder_, where, i, j, side_)
                     : "overlaps the part " + in_quotes(config_.parts[other - 1].name) + at;
      throw Error(Fault::input, where.origin + ": " + fault);
    }
  }

  const FieldBuilder& builder_;
  const Config& config_;
  DataTiles& data_;
  Side side_;
  bool upright_;
  Box cells_;
  Range range_;
};

bool touches_wall(const FieldBuilder& builder, Side side) {
  return !cells_along(builder.config.grid, builder.tile(), side).empty();
}

}  // namespace

WallValues build_wall_values(const FieldBuilder& builder, const Equation& equation) {
  DataTiles data(builder.config, builder.arrays, builder.tile());
  WallValues values;
  for (const Side side : edges) {
    if (!equation.faces[side] && builder.config.walls[side].value.is_zero()) continue;
    mpi::agree(builder.comm, [&] {
      if (touches_wall(builder, side))
        values[side] = WallBuilder(builder, data, side).values(equation.faces[side]);
    });
  }
  return values;
}

void build_wall_faces(const FieldBuilder& builder, const PerEdge<CellSet>& closed,
                      Equation& equation) {
  const mpi::Communicator& comm = builder.comm;
  const Config& config = builder.config;
  DataTiles data(config, builder.arrays, builder.tile());
  const Outline outline = config.outline();
  for (const Side side : edges) {
    if (!outline.goes_by_face[side]) continue;
    equation.faces[side].emplace();
    mpi::agree(comm, [&] {
      if (touches_wall(builder, side))
        equation.faces[side] = WallBuilder(builder, data, side).faces(closed[side]);
    });
  }
  equation.parts = static_cast<int>(config.parts.size());
  for (const PartInput& part : config.parts)
    equation.part_names.push_back(fmt::format("boundary.{}.parts.{}", name(part.side), part.name));
}

}  // namespace halolab
