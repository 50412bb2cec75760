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
#include "halolab/from_input/memory.hpp"
#include "halolab/from_input/walls_and_regions.hpp"
#include "halolab/io/input_data.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/solver/assembly/material.hpp"
#include "halolab/solver/assembly/points.hpp"

namespace halolab::app {

inline std::string face_coefficient_name(Along along) {
  return fmt::format("face_coefficient_{}", name(along));
}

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
    const auto remember = [&](std::string_view title, const Field& field) {
      checksums_[std::string(title)] = checksum(comm, field);
    };
    if (config.exact) remember(name(Quantity::error), build(Quantity::error));
    if (config.output.has(Quantity::source)) remember(name(Quantity::source), problem.source);
    if (!config.output.has(Quantity::coefficient)) return;
    if (const auto& k = problem.equation.k.field) remember(name(Quantity::coefficient), *k);
    for (const Along along : both_directions) {
      if (component(config.face_coefficient, along))
        remember(face_coefficient_name(along), build(along));
    }
  }

  // The source with its points, the coefficient, or the exact answer for the error. Unless that is
  // what it was before the solve, there is no field, and one more of the `errors`.
  std::optional<Field> build_again(Quantity quantity, std::vector<std::string>& errors) const {
    const std::optional<Field> field =
        unless_changed(quantity, std::string(name(quantity)), errors);
    if (field && quantity == Quantity::source) {
      const Config& config = builder_.config;
      const Metric metric = metric_of(config.outline(), field->tile());
      add_shares(shares_of(config.points, config.outline()),
                 finest_geometry(config.grid, config.boundaries, false, metric), *field);
    }
    return field;
  }
  // The same for the coefficient that the input gives on the faces_of() this direction.
  std::optional<Field> build_again(Along along, std::vector<std::string>& errors) const {
    return unless_changed(along, face_coefficient_name(along), errors);
  }

 private:
  template <class Which>
  std::optional<Field> unless_changed(Which which, const std::string& title,
                                      std::vector<std::string>& errors) const {
    try {
      const Field field = build(which);
      if (checksums_.contains(title) && checksums_.at(title) != checksum(builder_.comm, field)) {
        throw SharedError(Fault::system,
                          input_for(which).origin + ": its data changed during the solve");
      }
      return field;
    } catch (const SharedError& error) {
      errors.push_back(
          fmt::format("the {} is left out, as it cannot be built again: {}", title, error.what()));
      return std::nullopt;
    }
  }

  bool has_data_files() const {
    bool found = false;
    mpi::on_root(builder_.comm, [&] { found = files_read(builder_.config).size() > 1; });
    return builder_.comm.any(found);
  }

  const FieldInput& input_for(Quantity quantity) const {
    if (quantity == Quantity::error) return *builder_.config.exact;
    return quantity == Quantity::source ? builder_.config.source : builder_.config.coefficient;
  }

  const FieldInput& input_for(Along along) const {
    return *component(builder_.config.face_coefficient, along);
  }

  Field build(Along along) const {
    const double* number = input_for(along).number();
    if (number == nullptr) return build_on_faces(builder_, input_for(along), along);
    Field field;
    mpi::agree(builder_.comm,
               [&] { field = make_unset_field("k", faces_of(builder_.tile(), along), 0); });
    fill(field, field.tile(), *number);
    return field;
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
  std::map<std::string, std::uint64_t> checksums_;  // by the names of the datasets
};

}  // namespace halolab::app
