#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halolab/mesh/grid.hpp"
#include "halolab/solver/model/options.hpp"
#include "halolab/solver/model/terms.hpp"

// Which settings make sense. Input files, the library and the bindings all go by these rules.
namespace halolab {

struct ValidationError {
  std::string key;  // of the setting at fault, as an input file names it
  std::string reason;
};

// `key` is that of the axis. The operator divides by the square of its spacing.
std::optional<ValidationError> validate_axis(const std::string& key, const Axis& axis,
                                             double finest_spacing);
// No widths at all leave the cut open.
std::optional<ValidationError> validate_widths(const std::string& key,
                                               const std::vector<int>& widths, const Axis& axis);
// `key` is that of a side, or of a part of one.
std::optional<ValidationError> validate_condition(const std::string& key,
                                                  const Boundary& condition);
std::optional<ValidationError> validate_rings(const Boundaries& sides);
std::optional<ValidationError> validate_radius(const Grid& grid, const Boundaries& sides,
                                               Coordinates coordinates);
std::optional<ValidationError> validate_options(const SolverOptions& options);

}  // namespace halolab
