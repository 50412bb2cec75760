#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/solver/model/options.hpp"
#include "halolab/solver/model/outline.hpp"

// Which settings make sense. Input files, the library and the bindings all go by these rules.
namespace halolab {

struct ValidationError {
  std::string key;  // of the setting at fault, as an input file names it
  std::string reason;
};

inline void require(const std::optional<ValidationError>& error) {
  if (error) throw Error(Fault::input, error->key + ": " + error->reason);
}

// The keys that gave the two axes: those of their ends, or of their edges.
struct AxisKeys {
  std::string x;
  std::string y;
};
std::string axis_key(Along along, bool by_edges);

std::string wrong_count_of_edges(std::ptrdiff_t given, int cells, bool may_be_centres);
std::optional<ValidationError> validate_graded_cells(const std::string& key, int cells);
// `key` is that of the axis, or of its edges.
std::optional<ValidationError> validate_axis(const std::string& key, const Axis& axis);
// No widths at all leave the cut open.
std::optional<ValidationError> validate_widths(const std::string& key,
                                               const std::vector<int>& widths, const Axis& axis);
// `key` is that of a side, or of a part of one.
std::optional<ValidationError> validate_condition(const std::string& key,
                                                  const Boundary& condition);
std::optional<ValidationError> validate_value(const std::string& key, BoundaryType type,
                                              bool has_value);
// Of an axis or a pole.
std::optional<ValidationError> validate_side_without_area(Side side, BoundaryType type,
                                                          bool has_values_or_faces);
std::optional<ValidationError> validate_rings(const Boundaries& sides);
std::optional<ValidationError> validate_coordinates(const Grid& grid, const AxisKeys& keys,
                                                    const Boundaries& sides,
                                                    Coordinates coordinates, double radius);
// For a grid and sides that are each valid.
std::optional<ValidationError> validate_outline(const Outline& outline);
std::optional<ValidationError> validate_options(const SolverOptions& options);

}  // namespace halolab
