#include "workloads/poisson/rebuilt_fields.hpp"

#include <fmt/core.h>

#include <cmath>

#include "halolab/error.hpp"
#include "halolab/field/statistics.hpp"
#include "halolab/io/input_data.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/assembly/points.hpp"

namespace halolab::app {
namespace {

bool has_data_files(const mpi::Communicator& comm, const Config& config) {
  bool found = false;
  mpi::agree(comm, [&] { found = comm.is_root() && files_read(config).size() > 1; });
  return comm.any(found);
}

const FieldInput& input_for(Quantity quantity, const Config& config) {
  if (quantity == Quantity::error) return *config.exact;
  return quantity == Quantity::source ? config.source : config.coefficient;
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

Field RebuiltFields::build(Quantity quantity) const {
  const FieldInput& input = input_for(quantity, builder_.config);
  if (quantity == Quantity::source) return builder_.build(input, "f", 0, Allowed::finite, unused_);
  if (quantity == Quantity::coefficient)
    return builder_.build(input, "k", 0, Allowed::finite, UnusedCells{regions_without_k(regions_)});
  return builder_.build(input, "exact", 0, Allowed::finite, unused_, NAN);
}

std::optional<Field> RebuiltFields::build_again(Quantity quantity,
                                                std::vector<std::string>& errors) const {
  const Config& config = builder_.config;
  try {
    const Field field = build(quantity);
    if (checksums_.contains(quantity) &&
        checksums_.at(quantity) != checksum(builder_.comm, field)) {
      throw SharedError(Fault::system,
                        input_for(quantity, config).origin + ": its data changed during the solve");
    }
    if (quantity == Quantity::source) {
      const Metric metric = metric_of(config.grid, config.coordinates, field.tile());
      add_shares(shares_of(config.points, config.grid, config.boundaries),
                 finest_geometry(config.grid, config.boundaries, false, metric), field);
    }
    return field;
  } catch (const SharedError& error) {
    errors.push_back(fmt::format("the {} is left out, as it cannot be built again: {}",
                                 name(quantity), error.what()));
    return std::nullopt;
  }
}

}  // namespace halolab::app
