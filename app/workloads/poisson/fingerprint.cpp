#include <fmt/core.h>

#include "halolab/field/statistics.hpp"
#include "workloads/poisson/saving.hpp"

namespace halolab::app {
namespace {

std::string values_print(const mpi::Communicator& comm, const Field& field) {
  return fmt::format("values with checksum {:016x}", checksum(comm, field));
}

std::string field_print(const mpi::Communicator& comm, const FieldInput& input,
                        const std::optional<Field>& field) {
  return input.number() != nullptr ? fmt::format("{}", *input.number())
                                   : values_print(comm, *field);
}

// A wall's values as a field of one row, which is empty on ranks away from the wall.
Field as_row(const std::vector<double>& values, int first) {
  const Range columns{first, first + static_cast<int>(values.size())};
  const HostField row = make_host_field("wall", {columns, {0, 1}}, 0);
  for (int i = columns.begin; i < columns.end; ++i) row.cells()(i, 0) = values[i - first];
  return to_device(row);
}

void add_side(const mpi::Communicator& comm, const Config& config, const Problem& problem,
              Side side, io::Fingerprint& print) {
  const Box& tile = problem.tile;
  const int first = offset(side).x != 0 ? tile.y.begin : tile.x.begin;
  const Field values = as_row(problem.forcing.walls[side], first);
  const std::string key = fmt::format("boundary.{}.", name(side));
  const auto& faces = problem.equation.faces[side];
  if (!faces) {
    print[key + "type"] = name(config.boundaries[side].type);
    print[key + "alpha"] = fmt::format("{}", config.boundaries[side].alpha);
    print[key + "value"] = field_print(comm, config.walls[side].value, values);
    return;
  }
  std::vector<double> types;
  std::vector<double> alphas;
  for (const WallFace& face : *faces) {
    types.push_back(static_cast<int>(face.condition.type));
    alphas.push_back(face.condition.alpha);
  }
  print[key + "type"] = values_print(comm, as_row(types, first));
  print[key + "alpha"] = values_print(comm, as_row(alphas, first));
  print[key + "value"] = values_print(comm, values);
}

// Values that every rank has.
std::string list_print(const mpi::Communicator& comm, const std::vector<double>& values) {
  return values_print(comm, as_row(comm.is_root() ? values : std::vector<double>{}, 0));
}

// A part is absent where its key is, so that it needs no upgrade in an older checkpoint.
void add_edges_and_faces(const mpi::Communicator& comm, const Config& config,
                         const Equation& equation, io::Fingerprint& print) {
  if (config.coordinates == Coordinates::spherical)
    print["grid.radius"] = fmt::format("{}", config.radius);
  for (const Along along : both_directions) {
    if (const Axis& axis = component(config.grid, along); axis.is_graded())
      print[fmt::format("grid.{}_edges", name(along))] = list_print(comm, axis.edges);
    const std::optional<FieldInput>& on_faces = component(config.face_coefficient, along);
    if (!on_faces) continue;
    const std::optional<Field>& lower = equation.k_across(lower_side(along)).field;
    const std::optional<Field>& upper = equation.k_across(upper_side(along)).field;
    // Each of the two lacks the faces of one wall.
    print[fmt::format("equation.face_coefficient_{}", name(along))] =
        field_print(comm, *on_faces, lower) +
        (upper ? fmt::format(" and {:016x}", checksum(comm, *upper)) : "");
  }
}

void add_further_terms(const mpi::Communicator& comm, const Config& config, const Problem& problem,
                       io::Fingerprint& print) {
  const Equation& equation = problem.equation;
  print["grid.geometry"] = name(config.coordinates);
  print["equation.face_mean"] = name(config.face_mean);
  print["equation.coefficient_y"] =
      equation.k_y ? field_print(comm, *config.coefficient_y, equation.k_y->field)
                   : "equation.coefficient";
  print["equation.reaction"] =
      equation.c.is_zero() ? "0" : field_print(comm, config.reaction, equation.c.field);
  print["regions"] = equation.regions > 0 ? values_print(comm, problem.forcing.held) : "none";
  for (const RegionInput& region : config.regions) {
    if (region.held_at != HeldAt::faces)
      print[fmt::format("regions.{}.held_at", region.name)] = name(region.held_at);
  }
  std::vector<double> points;
  for (const PointSource& point : config.points)
    points.insert(points.end(), {point.x, point.y, point.strength});
  print["points"] = config.points.empty() ? "none" : list_print(comm, points);
}

}  // namespace

io::Fingerprint fingerprint_of(const mpi::Communicator& comm, const Config& config,
                               const Problem& problem, Method method) {
  const auto& [x, y] = config.grid;
  io::Fingerprint print{
      {"grid.cells", fmt::format("[{}, {}]", x.cells, y.cells)},
      {"grid.x", fmt::format("[{}, {}]", x.lower, x.upper)},
      {"grid.y", fmt::format("[{}, {}]", y.lower, y.upper)},
      {"equation.source", field_print(comm, config.source, problem.source)},
      {"equation.coefficient", field_print(comm, config.coefficient, problem.equation.k.field)},
      {"solver.initial", field_print(comm, config.initial, problem.u)},
      {"solver.method", std::string(name(method))},
  };
  const auto omega = config.solver.omega;
  print["solver.omega"] = omega ? fmt::format("{}", *omega) : "auto";
  print["solver.preconditioner"] = name(config.solver.preconditioner);
  for (const Side side : edges) add_side(comm, config, problem, side, print);
  add_further_terms(comm, config, problem, print);
  add_edges_and_faces(comm, config, problem.equation, print);
  return print;
}

}  // namespace halolab::app
