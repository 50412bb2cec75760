#pragma once

#include <string>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/input/config.hpp"
#include "halolab/mpi/communicator.hpp"
#include "halolab/solver/problem.hpp"

// Numbers, expressions and datasets as values on this rank's tile. An error names the input's file,
// line and key, and the first cell whose value is not allowed.
namespace halolab {

enum class Allowed { finite, not_negative, finite_or_nan, anything };

// Collective. The halo is zero.
Field build_field(const mpi::Communicator& comm, const Config& config,
                  const Decomposition& decomposition, const FieldInput& input,
                  const std::string& label, int halo, Allowed allowed = Allowed::finite);

// The same, but whatever the input has in a region, the field has `in_regions`.
Field build_free_field(const mpi::Communicator& comm, const Config& config,
                       const Decomposition& decomposition, const FieldInput& input,
                       const std::string& label, int halo, Allowed allowed,
                       const Coefficient& regions, double in_regions = 0.0);

// Throws what building it with finite values would, and where it can, without the field's memory.
void check_free_field(const mpi::Communicator& comm, const Config& config,
                      const Decomposition& decomposition, const FieldInput& input,
                      const Coefficient& regions);

// On this rank alone.
void fill_tile(const Config& config, const FieldInput& input, const HostField& field,
               Allowed allowed);

std::vector<double> centres_of(const Axis& axis, const Range& range);
std::string cell_text(const Grid& grid, int i, int j);
std::string value_text(double value);

// Puts the input's origin in front of any Error that `work` throws.
template <class Work>
auto blamed_on(const FieldInput& input, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.fault(), input.origin + ": " + error.what());
  }
}

}  // namespace halolab
