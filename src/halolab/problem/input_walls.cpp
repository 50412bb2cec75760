#include "halolab/problem/input_walls.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "halolab/input/expression.hpp"
#include "halolab/input/spelling.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/problem/input_fields.hpp"
#include "halolab/problem/missing_values.hpp"

namespace halolab {
namespace {

// The faces of one side that a tile touches.
class WallBuilder {
 public:
  WallBuilder(const FieldBuilder& builder, DataTiles& data, Side side, const CellSet& closed)
      : builder_(builder),
        config_(builder.config),
        data_(data),
        side_(side),
        closed_(closed),
        upright_(offset(side).x != 0),
        along_(upright_ ? config_.grid.y : config_.grid.x),
        cells_(rim(builder.tile(), side, 1)),
        range_(upright_ ? cells_.y : cells_.x) {}

  // Counts the faces of each part that it finds.
  std::vector<WallFace> faces(std::vector<std::int64_t>& faces_of_parts) const {
    std::vector<WallFace> faces(range_.size());
    for_each_part([&](int part, const WallInput& wall) {
      if (part != 0) faces_of_parts[part - 1] = mark(part, faces);
      const std::vector<double> alphas = values_of(wall.alpha);
      for (int n = 0; n < range_.size(); ++n) {
        if (faces[n].part != part) continue;
        const bool is_negative = alphas[n] < 0;
        if (is_negative && !is_closed(n)) refuse(wall.alpha, "is negative", n);
        faces[n].condition = {wall.type, is_negative ? 0.0 : finite(wall.alpha, alphas, n)};
      }
    });
    return faces;
  }

  std::vector<double> values(const std::optional<std::vector<WallFace>>& faces) const {
    std::vector<double> values(range_.size());
    for_each_part([&](int part, const WallInput& wall) {
      const std::vector<double> given = values_of(wall.value);
      for (int n = 0; n < range_.size(); ++n) {
        if (!faces || (*faces)[n].part == part) values[n] = finite(wall.value, given, n);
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

  // Of the cell beside face n.
  int column_of(int n) const { return cells_.x.begin + (upright_ ? 0 : n); }
  int row_of(int n) const { return cells_.y.begin + (upright_ ? n : 0); }
  bool is_closed(int n) const { return closed_.contains(column_of(n), row_of(n)); }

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
    const std::vector<double> faces = centres_of(along_, range_);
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

  std::string at_face(std::string_view fault, int n) const {
    const int face = range_.begin + n;
    return fmt::format("{} at face {} = {} ({} = {:g})", fault, upright_ ? 'j' : 'i', face,
                       upright_ ? 'y' : 'x', along_.centre(face));
  }
  [[noreturn]] void refuse(const FieldInput& input, std::string_view fault, int n) const {
    throw Error(Fault::input, input.origin + ": " + at_face(fault, n));
  }

  // On a closed face, 0 stands in for a value that is not finite.
  double finite(const FieldInput& input, const std::vector<double>& values, int n) const {
    if (std::isfinite(values[n])) return values[n];
    if (is_closed(n)) return 0.0;
    throw Error(Fault::input, input.origin + ": " +
                                  with_cause(at_face("is not finite", n), builder_, input,
                                             column_of(n), row_of(n), side_));
  }

  int mark(int part, std::vector<WallFace>& faces) const {
    const FieldInput& where = config_.parts[part - 1].where;
    const std::vector<double> inside = values_of(where);
    int count = 0;
    for (int n = 0; n < range_.size(); ++n) {
      if (finite(where, inside, n) == 0) continue;
      const int other = std::exchange(faces[n].part, part);
      if (other != 0)
        refuse(where, "overlaps the part " + in_quotes(config_.parts[other - 1].name), n);
      ++count;
    }
    return count;
  }

  const FieldBuilder& builder_;
  const Config& config_;
  DataTiles& data_;
  Side side_;
  const CellSet& closed_;
  bool upright_;
  const Axis& along_;
  Box cells_;
  Range range_;
};

bool touches_wall(const FieldBuilder& builder, Side side) {
  return ghosts(builder.tile(), side, 1).within(builder.config.grid.box()).empty();
}

}  // namespace

WallValues build_wall_values(const FieldBuilder& builder, const PerEdge<CellSet>& closed,
                             const Equation& equation) {
  DataTiles data(builder.config, builder.arrays, builder.tile());
  WallValues values;
  for (const Side side : edges) {
    if (!equation.faces[side] && builder.config.walls[side].value.is_zero()) continue;
    mpi::agree(builder.comm, [&] {
      if (touches_wall(builder, side))
        values[side] = WallBuilder(builder, data, side, closed[side]).values(equation.faces[side]);
    });
  }
  return values;
}

void build_wall_faces(const FieldBuilder& builder, const PerEdge<CellSet>& closed,
                      Equation& equation) {
  const mpi::Communicator& comm = builder.comm;
  const Config& config = builder.config;
  DataTiles data(config, builder.arrays, builder.tile());
  std::vector<std::int64_t> faces_of_parts(config.parts.size());
  for (const Side side : edges) {
    if (!config.goes_by_face(side)) continue;
    equation.faces[side].emplace();
    mpi::agree(comm, [&] {
      if (touches_wall(builder, side))
        equation.faces[side] = WallBuilder(builder, data, side, closed[side]).faces(faces_of_parts);
    });
  }
  equation.parts = static_cast<int>(config.parts.size());
  if (config.parts.empty()) return;
  for (const PartInput& part : config.parts)
    equation.part_names.push_back(fmt::format("boundary.{}.parts.{}", name(part.side), part.name));
  comm.allreduce(faces_of_parts.data(), equation.parts, MPI_INT64_T, MPI_SUM);
  for (int n = 0; n < equation.parts; ++n) {
    if (faces_of_parts[n] > 0) continue;
    throw SharedError(Fault::input,
                      config.parts[n].where.origin +
                          ": is 0 at the centre of every face of its side, so the part is empty");
  }
}

}  // namespace halolab
