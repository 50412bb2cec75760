#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <iterator>

#include "halolab/error.hpp"
#include "halolab/solver/borders/conditions.hpp"

namespace halolab {
namespace {

bool differ(double one, double other) {
  return std::abs(one - other) > 8 * DBL_EPSILON * std::max(std::abs(one), std::abs(other));
}

// A face on which two conditions ask for different values.
struct Jump {
  int i;
  int j;
  int from;
  int to;
  double from_value;
  double to_value;
  bool has_no_resistance;
};

bool touches_wall(const WallCell& cell) {
  return cell.region != 0 && cell.wall.type == BoundaryType::dirichlet;
}

// The regions' values on both sides of each border, and then on the walls that they touch.
std::vector<double> values_on_faces(const Level& level, const Conditions& conditions,
                                    const Forcing& forcing) {
  std::vector<RegionFace> faces;
  for (const auto& [i, j, side, own, other] : conditions.region_borders) {
    faces.push_back({own, i, j, side, 0.0});
    faces.push_back({other, i + offset(side).x, j + offset(side).y, opposite(side), 0.0});
  }
  for (const WallCell& cell : conditions.wall_cells) {
    if (touches_wall(cell)) faces.push_back({cell.region, cell.i, cell.j, cell.edge, 0.0});
  }
  read_centres(forcing, faces);
  std::vector<double> values;
  values.reserve(faces.size());
  for (const RegionFace& face : faces)
    values.push_back(held_on_face(level.geometry(), forcing, face));
  return values;
}

std::vector<Jump> jumps_in(const Level& level, const Conditions& conditions,
                           const Forcing& forcing) {
  const auto is_on_faces = [&](int region) {
    return conditions.held_at[region - 1] == HeldAt::faces;
  };
  const std::vector<double> held = values_on_faces(level, conditions, forcing);
  auto next = held.begin();
  std::vector<Jump> jumps;
  for (const auto& [i, j, side, own, other] : conditions.region_borders) {
    jumps.push_back({i, j, conditions.of_region(own), conditions.of_region(other), next[0], next[1],
                     is_on_faces(own) || is_on_faces(other)});
    next += 2;
  }
  for (const WallCell& cell : conditions.wall_cells) {
    if (!touches_wall(cell)) continue;
    const double in_region = *next++;
    const double value = cell.value_in(forcing.walls);
    // A side that was left at its default and is covered whole has only given way to the region.
    if (value == 0 && conditions.hold[cell.condition] != Conditions::holds) continue;
    jumps.push_back({cell.i, cell.j, conditions.of_region(cell.region), cell.condition, in_region,
                     value, false});
  }
  std::erase_if(jumps, [](const Jump& jump) { return !differ(jump.from_value, jump.to_value); });
  return jumps;
}

std::vector<Extent> values_by_condition(const Level& level, const Conditions& conditions,
                                        const Walls& walls, const Forcing& forcing) {
  const HostField held = to_host(forcing.held);
  std::vector<Extent> values(conditions.count());
  for_each_region_cell(level.tile(), walls.faces().region, [&](int i, int j, int region) {
    values[conditions.of_region(region)].add(held.cells()(i, j));
  });
  for (const WallCell& cell : conditions.wall_cells) {
    if (cell.wall.type == BoundaryType::dirichlet)
      values[cell.condition].add(cell.value_in(forcing.walls));
  }
  join_over_ranks(level.comm(), values);
  return values;
}

// The first in the order of the grid, so that the text is the same on any decomposition.
std::optional<std::string> describe_first(const Level& level, const Conditions& conditions,
                                          const std::vector<Jump>& jumps) {
  const mpi::Communicator& comm = level.comm();
  const auto index_of = [&](const Jump& jump) {
    return std::int64_t{jump.j} * level.geometry().x.cells + jump.i;
  };
  const auto mine = std::min_element(jumps.begin(), jumps.end(), [&](const Jump& a, const Jump& b) {
    return index_of(a) < index_of(b);
  });
  const std::int64_t index = mine != jumps.end() ? index_of(*mine) : INT64_MAX;
  const std::int64_t first = comm.reduced(index, MPI_MIN);
  if (first == INT64_MAX) return std::nullopt;
  std::string text;
  if (index == first) {
    text = fmt::format("{}, at {}, touches {}, at {}, in cell i = {}, j = {}",
                       conditions.names[mine->from], mine->from_value, conditions.names[mine->to],
                       mine->to_value, mine->i, mine->j);
  }
  comm.broadcast(text, comm.reduced(index == first ? comm.rank() : 0, MPI_MAX));
  return text;
}

}  // namespace

std::optional<std::string> check_contacts(const Level& level, const Conditions& conditions,
                                          const Walls& walls, const Forcing& forcing) {
  if (!conditions.has_regions) return std::nullopt;
  std::vector<Jump> jumps = jumps_in(level, conditions, forcing);
  if (!level.comm().any(!jumps.empty())) return std::nullopt;

  // A step that is no larger than the values' own variation may be one function in two pieces.
  const std::vector<Extent> values = values_by_condition(level, conditions, walls, forcing);
  const auto variation = [&](const Jump& jump) {
    return values[jump.from].range() + values[jump.to].range();
  };
  std::erase_if(jumps, [&](const Jump& jump) {
    return std::abs(jump.from_value - jump.to_value) <= variation(jump);
  });
  std::vector<Jump> shorts;
  std::copy_if(jumps.begin(), jumps.end(), std::back_inserter(shorts),
               [&](const Jump& jump) { return jump.has_no_resistance && variation(jump) == 0; });
  if (const auto contact = describe_first(level, conditions, shorts)) {
    throw SharedError(Fault::input,
                      *contact +
                          ": that is a short circuit, whose flow has no finite value; "
                          "leave a cell between them, as a finer grid may");
  }
  const auto contact = describe_first(level, conditions, jumps);
  if (!contact) return std::nullopt;
  return *contact +
         ": no flow between the two is counted; leave a cell between them, give them one value, "
         "or make a side that it touches neumann";
}

}  // namespace halolab
