#include "bindings/doors.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <memory>
#include <variant>

#include "halolab/field/statistics.hpp"
#include "halolab/halolab.h"
#include "halolab/input/load.hpp"
#include "support/quiet_run.hpp"

namespace halolab::testing {
namespace {

Answer refused(const std::string& message) { return {"refused", message}; }

Answer solved(std::string_view status, double iterations, double outflow, std::uint64_t bits) {
  return {fmt::format("{} after {}, outflow {}, u {:x}", status, iterations, outflow, bits)};
}

std::uint64_t checksum_of(std::vector<double> u, const Box& tile) {
  const HostField field = make_host_field("u", tile, 0);
  const Cells given = Cells::over(u.data(), tile);
  for (int j = tile.y.begin; j < tile.y.end; ++j) {
    for (int i = tile.x.begin; i < tile.x.end; ++i) field.cells()(i, j) = given(i, j);
  }
  return checksum(world(), to_device(field));
}

// The faces of a side, as far along it as the tile reaches.
Box faces_beside(const RandomProblem& problem, const Box& tile, Side side) {
  const Box whole = rim(problem.grid.box(), side, 1);
  return offset(side).x != 0 ? Box{whole.x, tile.y} : Box{tile.x, whole.y};
}

std::string face_key(Along along) {
  return fmt::format("equation.face_coefficient_{}", name(along));
}

using Setting = std::variant<std::string, std::vector<double>, Patched>;

// Without the source and the guess, and without what an input may leave out.
std::map<std::string, Setting> keys_of(const RandomProblem& problem) {
  using List = std::vector<double>;
  const auto& [x, y] = problem.grid;
  const auto word = [](auto choice) { return std::string(name(choice)); };
  std::map<std::string, Setting> keys{
      {"grid.cells", List{1.0 * x.cells, 1.0 * y.cells}},
      {"grid.radius", Patched{problem.radius}},
      {"grid.geometry", word(problem.geometry)},
      {"equation.coefficient", problem.k},
      {"equation.reaction", problem.c},
      {"exchange.mode", word(problem.mode)},
      {"solver.method", word(problem.options.method)},
      {"solver.tolerance", Patched{problem.options.tolerance}},
      {"solver.max_iterations", Patched{static_cast<double>(*problem.options.max_iterations)}}};
  for (const Along along : both_directions) {
    const Axis& axis = component(problem.grid, along);
    keys[fmt::format("grid.{}{}", name(along), axis.is_graded() ? "_edges" : "")] =
        axis.is_graded() ? axis.edges : List{axis.lower, axis.upper};
    if (const auto& k = component(problem.k_on_faces, along)) keys[face_key(along)] = *k;
  }
  if (problem.k_y) keys["equation.coefficient_y"] = *problem.k_y;
  if (!problem.x_cells.empty())
    keys["decomposition.x_cells"] = List(problem.x_cells.begin(), problem.x_cells.end());
  for (const Side side : edges) {
    const auto& [type, alpha, value] = problem.walls[side];
    const std::string table = fmt::format("boundary.{}.", name(side));
    // Only an input joins the ends of a globe by default.
    const bool may_join = x.upper == 360 && direction_of(side) == Along::x;
    if (type != BoundaryType::dirichlet || may_join) keys[table + "type"] = word(type);
    if (type == BoundaryType::robin) keys[table + "alpha"] = alpha;
    if (value.elsewhere != 0) keys[table + "value"] = value;
  }
  for (std::size_t n = 0; n < problem.parts.size(); ++n) {
    keys[fmt::format("boundary.top.parts.p{}.where", n)] = Patched{0, problem.parts[n], 1};
    keys[fmt::format("boundary.top.parts.p{}.value", n)] = Patched{RandomProblem::on_parts};
  }
  for (std::size_t n = 0; n < problem.regions.size(); ++n) {
    keys[fmt::format("regions.r{}.where", n)] = Patched{0, problem.regions[n], 1};
    keys[fmt::format("regions.r{}.value", n)] = Patched{problem.held};
    keys[fmt::format("regions.r{}.held_at", n)] = word(problem.held_at);
  }
  for (const PointSource& point : problem.points) {
    keys["points.well.at"] = List{point.x, point.y};
    keys["points.well.strength"] = Patched{point.strength};
  }
  return keys;
}

// A patch of faces has the lower face of each of its cells.
std::string is_within(const Box& patch, Along along, const Grid& grid, const std::string& key) {
  const Axis& axis = component(grid, along);
  const auto [begin, end] = component(patch, along);
  if (begin >= axis.cells) return "x < x";
  return fmt::format("{0} >= {1} && {0} <= {2}", name(along), axis.edge(begin),
                     key == face_key(along) ? axis.centre(end - 1) : axis.edge(end));
}

std::string toml_of(const std::string& key, const Setting& setting, const Grid& grid) {
  if (const auto* text = std::get_if<std::string>(&setting)) return '"' + *text + '"';
  if (const auto* list = std::get_if<std::vector<double>>(&setting))
    return fmt::format("[{}]", fmt::join(*list, ", "));
  const auto& [elsewhere, patch, inside] = std::get<Patched>(setting);
  if (!patch) return fmt::format("{}", elsewhere);
  const auto term = [](double value) {
    return std::isnan(value)   ? "sqrt(-1)"
           : std::isinf(value) ? "exp(1000)"
                               : fmt::format("({})", value);
  };
  return fmt::format(R"("{} && {} ? {} : {}")", is_within(*patch, Along::x, grid, key),
                     is_within(*patch, Along::y, grid, key), term(inside), term(elsewhere));
}

Array array_on(const Box& tile, std::vector<double> values) {
  Array array("values", tile.y.size(), tile.x.size());
  Kokkos::deep_copy(array, HostField::View(values.data(), tile.y.size(), tile.x.size()));
  return array;
}

Model model_on(const Box& tile, const RandomProblem& problem) {
  const auto values_on = [](const Box& box, const Patched& given) {
    return given.patch ? CellValues(array_on(box, given.on(box))) : CellValues(given.elsewhere);
  };
  const auto values = [&](const Patched& given) { return values_on(tile, given); };
  Model model{.coefficient = values(problem.k),
              .reaction = values(problem.c),
              .geometry = problem.geometry,
              .radius = problem.radius};
  const auto& [on_x, on_y] = problem.k_on_faces;
  if (on_x) model.face_coefficient_x = values_on(faces_of(tile, Along::x), *on_x);
  if (on_y) model.face_coefficient_y = values_on(faces_of(tile, Along::y), *on_y);
  if (problem.k_y) model.coefficient_y = values(*problem.k_y);
  if (!problem.regions.empty()) model.regions = array_on(tile, numbers_on(tile, problem.regions));
  model.held_at.assign(problem.regions.size(), problem.held_at);
  for (const Side side : edges) {
    const RandomWall& wall = problem.walls[side];
    const std::vector<Box> parts = side == Side::top ? problem.parts : std::vector<Box>{};
    if (!wall.alpha.patch && parts.empty()) continue;
    const Box faces = faces_beside(problem, tile, side);
    const std::vector<double> alphas = wall.alpha.on(faces);
    for (const double part : numbers_on(faces, parts)) {
      const Boundary whole{wall.type, alphas[model.wall_faces[side].size()]};
      model.wall_faces[side].push_back({part != 0 ? Boundary{} : whole, static_cast<int>(part)});
    }
  }
  return model;
}

void call(int code) {
  if (code != HALOLAB_SUCCESS && code != HALOLAB_UNSOLVED)
    throw Error(code == HALOLAB_BAD_INPUT ? Fault::input : Fault::system, halolab_message());
}

halolab_array c_array_on(const Box& tile, std::vector<double>& values) {
  return {values.data(), sizeof(double), tile.x.size(), tile.y.size(), 0};
}

void set_key(halolab_input* input, const std::string& key, const Setting& setting,
             const RandomProblem& problem, const Box& tile) {
  const auto set_list = [&](const std::vector<double>& list) {
    call(halolab_set_list(input, key.c_str(), list.data(), static_cast<int>(list.size())));
  };
  if (const auto* text = std::get_if<std::string>(&setting))
    return call(halolab_set_text(input, key.c_str(), text->c_str()));
  if (const auto* list = std::get_if<std::vector<double>>(&setting)) return set_list(*list);
  const auto& given = std::get<Patched>(setting);
  if (!given.patch) return call(halolab_set_number(input, key.c_str(), given.elsewhere));
  for (const Side side : edges) {
    if (key.starts_with(fmt::format("boundary.{}", name(side))))
      return set_list(given.on(faces_beside(problem, tile, side)));
  }
  Box box = tile;
  for (const Along along : both_directions) {
    if (key == face_key(along)) box = faces_of(tile, along);
  }
  std::vector<double> values = given.on(box);
  const halolab_array array = c_array_on(box, values);
  call(halolab_set_array(input, key.c_str(), &array));
}

}  // namespace

std::string input_file_of(const RandomProblem& problem) {
  auto keys = keys_of(problem);
  keys["equation.source"] = problem.f;
  keys["solver.initial"] = problem.guess;
  std::string text = "output.file = ''\n";
  for (const auto& [key, setting] : keys)
    text += fmt::format("{} = {}\n", key, toml_of(key, setting, problem.grid));
  return text;
}

Answer through_the_file(const RandomProblem& problem) try {
  const app::RunResult result = quiet_run(parse_config(input_file_of(problem), "case.toml"));
  return solved(name(result.status), static_cast<double>(result.iterations),
                result.keys["outflow"]["top"], result.checksum);
} catch (const Error& error) {
  EXPECT_EQ(error.fault(), Fault::input);
  return refused(error.what());
}

Answer through_cpp(const RandomProblem& problem) try {
  Boundaries sides;
  for (const Side side : edges)
    sides[side] = {problem.walls[side].type, problem.walls[side].alpha.elsewhere};
  const Domain domain(world().get(), problem.grid, sides, {problem.x_cells});
  const Box tile = domain.tile();
  const Model model = model_on(tile, problem);
  WallValues walls;
  for (const Side side : edges) {
    walls[side] = problem.walls[side].value.on(faces_beside(problem, tile, side));
    for (std::size_t n = 0; n < model.wall_faces[side].size(); ++n) {
      if (model.wall_faces[side][n].part != 0) walls[side][n] = RandomProblem::on_parts;
    }
  }
  Solver solver(domain, model, problem.options, problem.mode);
  const Array u = array_on(tile, problem.guess.on(tile));
  const Outcome outcome =
      solver.solve(array_on(tile, problem.f.on(tile)), u, walls, problem.held, problem.points);
  const auto answer = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, u);
  return solved(name(outcome.status), static_cast<double>(outcome.iterations),
                solver.flows().outflow[Side::top],
                checksum_of({answer.data(), answer.data() + answer.size()}, tile));
} catch (const Error& error) {
  EXPECT_EQ(error.fault(), Fault::input);
  return refused(error.what());
}

Answer through_c(const RandomProblem& problem) try {
  halolab_input* input = nullptr;
  call(halolab_input_create(world().get(), &input));
  const std::shared_ptr<halolab_input> input_owner(input, halolab_input_destroy);
  // The tile is known before the arrays are, for which a stand-in of one cell serves.
  const auto keys = keys_of(problem);
  for (const auto& [key, setting] : keys) set_key(input, key, setting, problem, {{0, 1}, {0, 1}});
  halolab_tile own{};
  call(halolab_input_tile(input, &own));
  const Box tile{{own.i, own.i + own.nx}, {own.j, own.j + own.ny}};
  for (const auto& [key, setting] : keys) set_key(input, key, setting, problem, tile);

  halolab_solver* solver = nullptr;
  call(halolab_solver_create(input, &solver));
  const std::shared_ptr<halolab_solver> solver_owner(solver, halolab_solver_destroy);
  std::vector<double> f = problem.f.on(tile);
  std::vector<double> u = problem.guess.on(tile);
  const halolab_array source = c_array_on(tile, f);
  const halolab_array answer = c_array_on(tile, u);
  call(halolab_solve(solver, &source, &answer, &answer));
  const char* status = nullptr;
  double iterations = 0;
  double outflow = 0;
  call(halolab_get_text(solver, "status", &status));
  call(halolab_get_number(solver, "iterations", &iterations));
  call(halolab_get_number(solver, "outflow.top", &outflow));
  return solved(status, iterations, outflow, checksum_of(u, tile));
} catch (const Error& error) {
  EXPECT_EQ(error.fault(), Fault::input);
  return refused(error.what());
}

}  // namespace halolab::testing
