#pragma once

#include <fmt/core.h>

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/field/statistics.hpp"
#include "halolab/from_input/build_problem.hpp"
#include "halolab/io/input_data.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/assembly/points.hpp"

namespace halolab::app {

// The input fields that a run needs again after its solve, and builds again to save memory. Their
// data files may have changed by then, so those that could are held against checksums. Collective.
class RebuiltFields {
 public:
  // Before the solve. Throws if `exact` cannot be built, so that a mistake in it costs no solve.
  RebuiltFields(const FieldBuilder& builder, const Problem& problem)
      : builder_(builder), unused_(problem.unused) {
    const mpi::Communicator& comm = builder.comm;
    const Config& config = builder.config;
    regions_.region = problem.equation.region;
    regions_.held_at = problem.equation.held_at;
    if (!has_data_files()) {
      if (config.exact) builder.check(*config.exact, unused_);
      return;
    }
    if (config.exact) checksums_[Quantity::error] = checksum(comm, build(Quantity::error));
    if (config.output.has(Quantity::source))
      checksums_[Quantity::source] = checksum(comm, problem.source);
    if (config.output.has(Quantity::coefficient) && problem.equation.k.field)
      checksums_[Quantity::coefficient] = checksum(comm, *problem.equation.k.field);
  }

  // The source with its points, the coefficient, or the exact answer for the error. Unless that is
  // what it was before the solve, there is no field, and one more of the `errors`.
  std::optional<Field> build_again(Quantity quantity, std::vector<std::string>& errors) const {
    const Config& config = builder_.config;
    try {
      const Field field = build(quantity);
      if (checksums_.contains(quantity) &&
          checksums_.at(quantity) != checksum(builder_.comm, field)) {
        throw SharedError(Fault::system,
                          input_for(quantity).origin + ": its data changed during the solve");
      }
      if (quantity == Quantity::source) {
        const Metric metric = metric_of(config.outline(), field.tile());
        add_shares(shares_of(config.points, config.outline()),
                   finest_geometry(config.grid, config.boundaries, false, metric), field);
      }
      return field;
    } catch (const SharedError& error) {
      errors.push_back(fmt::format("the {} is left out, as it cannot be built again: {}",
                                   name(quantity), error.what()));
      return std::nullopt;
    }
  }

 private:
  bool has_data_files() const {
    bool found = false;
    mpi::on_root(builder_.comm, [&] { found = files_read(builder_.config).size() > 1; });
    return builder_.comm.any(found);
  }

  const FieldInput& input_for(Quantity quantity) const {
    if (quantity == Quantity::error) return *builder_.config.exact;
    return quantity == Quantity::source ? builder_.config.source : builder_.config.coefficient;
  }

  Field build(Quantity quantity) const {
    const FieldInput& input = input_for(quantity);
    if (quantity == Quantity::source)
      return builder_.build(input, "f", 0, Allowed::finite, unused_);
    if (quantity == Quantity::coefficient)
      return builder_.build(input, "k", 0, Allowed::finite,
                            UnusedCells{regions_without_k(regions_)});
    return builder_.build(input, "exact", 0, Allowed::finite, unused_, NAN);
  }

  const FieldBuilder& builder_;
  UnusedCells unused_;
  Equation regions_;  // without the other terms, whose memory is needed
  std::map<Quantity, std::uint64_t> checksums_;
};

}  // namespace halolab::app
