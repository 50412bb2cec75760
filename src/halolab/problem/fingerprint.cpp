#include "halolab/problem/fingerprint.hpp"

#include <fmt/core.h>

#include "halolab/field/statistics.hpp"
#include "halolab/solver/needs.hpp"

namespace halolab {
namespace {

std::string field_print(const mpi::Communicator& comm, const FieldInput& input,
                        const Field& field) {
  if (input.number() != nullptr) return fmt::format("{}", *input.number());
  return fmt::format("values with checksum {:016x}", checksum(comm, field));
}

// A wall's values as a field of one row, which is empty on ranks away from the wall.
Field as_row(const std::vector<double>& values, int first) {
  const Range columns{first, first + static_cast<int>(values.size())};
  const HostField row = make_host_field("wall", {columns, {0, 1}}, 0);
  for (int i = columns.begin; i < columns.end; ++i) row.cells()(i, 0) = values[i - first];
  return to_device(row);
}

}  // namespace

io::Fingerprint fingerprint_of(const mpi::Communicator& comm, const Config& config,
                               const Problem& problem) {
  const auto& [x, y] = config.grid;
  const Method method = chosen_method(config.solver, config.varying_k());
  io::Fingerprint print{
      {"grid.cells", fmt::format("[{}, {}]", x.cells, y.cells)},
      {"grid.x", fmt::format("[{}, {}]", x.lower, x.upper)},
      {"grid.y", fmt::format("[{}, {}]", y.lower, y.upper)},
      {"equation.source", field_print(comm, config.source, problem.source)},
      {"equation.coefficient",
       field_print(comm, config.coefficient, problem.equation.varying_k.value_or(Field{}))},
      {"solver.initial", field_print(comm, config.initial, problem.u)},
      {"solver.method", std::string(name(method))},
  };
  const auto omega = config.solver.omega;
  print["solver.omega"] = omega ? fmt::format("{}", *omega) : "auto";
  print["solver.preconditioner"] = name(config.solver.preconditioner);

  const Box& tile = problem.u.tile();
  for (const Side side : edges) {
    const Boundary& boundary = config.boundaries[side];
    const Field row =
        as_row(problem.walls[side], offset(side).x != 0 ? tile.y.begin : tile.x.begin);
    const std::string key = fmt::format("boundary.{}.", name(side));
    print[key + "type"] = name(boundary.type);
    print[key + "alpha"] = fmt::format("{}", boundary.alpha);
    print[key + "value"] = field_print(comm, config.wall_values[side], row);
  }
  return print;
}

}  // namespace halolab
