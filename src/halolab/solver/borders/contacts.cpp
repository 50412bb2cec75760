#include "halolab/solver/borders/contacts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <iterator>

#include "halolab/error.hpp"
#include "halolab/solver/assembly/regions.hpp"

namespace halolab {
namespace {

bool differ(double one, double other) {
  return std::abs(one - other) > 8 * DBL_EPSILON * std::max(std::abs(one), std::abs(other));
}

}  // namespace

Contacts::Contacts(const Level& level, const Equation& equation, const Conditions& conditions)
    : level_(level), conditions_(conditions), region_(equation.region), held_at_(equation.held_at) {
  if (region_.is_zero()) return;
  const HostCoefficient region(region_);
  for_each_region_cell(level.tile(), region, [&](int i, int j, int own) {
    for (const Side side : {Side::right, Side::top}) {
      const auto neighbour = static_cast<int>(region(i + offset(side).x, j + offset(side).y));
      if (neighbour != 0 && neighbour != own) borders_.push_back({i, j, side, own, neighbour});
    }
  });
}

std::vector<Contacts::Jump> Contacts::jumps_in(const Forcing& forcing,
                                               const HostField& held) const {
  const auto value_on = [&](int region, int i, int j, Side side) {
    return held_on_face(level_.geometry(), forcing, {region, i, j, side, held.cells()(i, j)});
  };
  std::vector<Jump> jumps;
  for (const auto& [i, j, side, own, other] : borders_) {
    jumps.push_back({i, j, conditions_.of_region(own), conditions_.of_region(other),
                     value_on(own, i, j, side),
                     value_on(other, i + offset(side).x, j + offset(side).y, opposite(side)),
                     held_at_[own - 1] == HeldAt::faces || held_at_[other - 1] == HeldAt::faces});
  }
  for (const WallCell& cell : conditions_.wall_cells()) {
    if (cell.region == 0 || cell.wall.type != BoundaryType::dirichlet) continue;
    const double value = cell.value_in(forcing.walls);
    // A side that was left at its default and is covered whole has only given way to the region.
    if (value == 0 && !conditions_.holds_a_cell(cell.condition)) continue;
    jumps.push_back({cell.i, cell.j, conditions_.of_region(cell.region), cell.condition,
                     value_on(cell.region, cell.i, cell.j, cell.edge), value, false});
  }
  std::erase_if(jumps, [](const Jump& jump) { return !differ(jump.from_value, jump.to_value); });
  return jumps;
}

std::vector<Extent> Contacts::values_by_condition(const Forcing& forcing,
                                                  const HostField& held) const {
  std::vector<Extent> values(conditions_.count());
  for_each_region_cell(level_.tile(), HostCoefficient(region_), [&](int i, int j, int region) {
    values[conditions_.of_region(region)].add(held.cells()(i, j));
  });
  for (const WallCell& cell : conditions_.wall_cells()) {
    if (cell.wall.type == BoundaryType::dirichlet)
      values[cell.condition].add(cell.value_in(forcing.walls));
  }
  join_over_ranks(level_.comm(), values);
  return values;
}

// The first in the order of the grid, so that the text is the same on any decomposition.
std::optional<std::string> Contacts::describe_first(const std::vector<Jump>& jumps) const {
  const mpi::Communicator& comm = level_.comm();
  const auto index_of = [&](const Jump& jump) {
    return std::int64_t{jump.j} * level_.geometry().x.cells + jump.i;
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
                       conditions_.name_of(mine->from), mine->from_value,
                       conditions_.name_of(mine->to), mine->to_value, mine->i, mine->j);
  }
  comm.broadcast(text, comm.reduced(index == first ? comm.rank() : 0, MPI_MAX));
  return text;
}

std::optional<std::string> Contacts::check(const Forcing& forcing) const {
  if (region_.is_zero()) return std::nullopt;
  const HostField held = to_host(forcing.held);
  std::vector<Jump> jumps = jumps_in(forcing, held);
  if (!level_.comm().any(!jumps.empty())) return std::nullopt;

  // A step that is no larger than the values' own variation may be one function in two pieces.
  const std::vector<Extent> values = values_by_condition(forcing, held);
  const auto variation = [&](const Jump& jump) {
    return values[jump.from].range() + values[jump.to].range();
  };
  std::erase_if(jumps, [&](const Jump& jump) {
    return std::abs(jump.from_value - jump.to_value) <= variation(jump);
  });
  std::vector<Jump> shorts;
  std::copy_if(jumps.begin(), jumps.end(), std::back_inserter(shorts),
               [&](const Jump& jump) { return jump.has_no_resistance && variation(jump) == 0; });
  if (const auto contact = describe_first(shorts)) {
    throw SharedError(Fault::input,
                      *contact +
                          ": that is a short circuit, whose flow has no finite value; "
                          "leave a cell between them, as a finer grid may");
  }
  const auto contact = describe_first(jumps);
  if (!contact) return std::nullopt;
  return *contact +
         ": no flow between the two is counted; leave a cell between them, give them one value, "
         "or make a side that it touches neumann";
}

}  // namespace halolab
