#include "run/rebuilt_fields.hpp"

#include <fmt/core.h>

#include <cmath>

#include "halolab/error.hpp"
#include "halolab/field/statistics.hpp"
#include "halolab/io/input_data.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/solver/assembly/points.hpp"
#include "halolab/solver/assembly/regions.hpp"

namespace halolab {
namespace {

bool has_data_files(const mpi::Communicator& comm, const Config& config) {
  bool found = false;
  mpi::agree(comm, [&] { found = comm.is_root() && files_read(config).size() > 1; });
  return comm.any(found);
}

}  // namespace

RebuiltFields::RebuiltFields(const FieldBuilder& builder, const Problem& problem)
    : builder_(builder), unused_(problem.unused) {
  const mpi::Communicator& comm = builder.comm;
  const Config& config = builder.config;
  regions_.region = problem.equation.region;
  regions_.held_at = problem.equation.held_at;
  if (!has_data_files(comm, config)) {
    if (config.exact) builder.check(*config.exact, unused_);
    return;
  }
  if (config.exact) checksums_[Quantity::error] = checksum(comm, build(Quantity::error));
  if (config.output.has(Quantity::source))
    checksums_[Quantity::source] = checksum(comm, problem.source);
  if (config.output.has(Quantity::coefficient) && problem.equation.k.field)
    checksums_[Quantity::coefficient] = checksum(comm, *problem.equation.k.field);
}

std::optional<Field> RebuiltFields::source() {
  const Config& config = builder_.config;
  std::optional<Field> field = unchanged(Quantity::source, config.source);
  if (!field) return field;
  const Metric metric = metric_of(config.grid, config.coordinates, field->tile());
  add_shares(shares_of(config.points, config.grid, config.boundaries),
             finest_geometry(config.grid, config.boundaries, false, metric), *field);
  return field;
}

std::optional<Field> RebuiltFields::coefficient() {
  return unchanged(Quantity::coefficient, builder_.config.coefficient);
}

std::optional<Field> RebuiltFields::exact() {
  return unchanged(Quantity::error, *builder_.config.exact);
}

// What the quantity is made from.
Field RebuiltFields::build(Quantity quantity) const {
  const Config& config = builder_.config;
  if (quantity == Quantity::source)
    return builder_.build(config.source, "f", 0, Allowed::finite, unused_);
  if (quantity == Quantity::coefficient)
    return builder_.build(config.coefficient, "k", 0, Allowed::finite,
                          UnusedCells{regions_without_k(regions_)});
  return builder_.build(*config.exact, "exact", 0, Allowed::finite, unused_, NAN);
}

std::optional<Field> RebuiltFields::unchanged(Quantity quantity, const FieldInput& input) {
  std::string cause = input.origin + ": its data changed during the solve";
  try {
    Field field = build(quantity);
    const auto before = checksums_.find(quantity);
    if (before == checksums_.end() || before->second == checksum(builder_.comm, field))
      return field;
  } catch (const SharedError& error) {
    cause = error.what();
  }
  errors_.push_back(
      fmt::format("the {} is left out, as it cannot be built again: {}", name(quantity), cause));
  return std::nullopt;
}

}  // namespace halolab
