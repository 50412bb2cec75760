#pragma once

#include <cfloat>
#include <optional>
#include <string>

#include "halolab/session/unused_cells.hpp"

// Which values a field may have, and the words for one that it may not.
namespace halolab {

// Only a problem with holes allows finite_or_nan.
enum class Allowed { finite, not_negative, finite_or_nan, anything };

// Whether a value is finite and allowed, as a test that vectorises.
struct IsPlain {
  double least;

  explicit IsPlain(Allowed allowed) : least(allowed == Allowed::not_negative ? 0.0 : -DBL_MAX) {}
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(double value) const {
    return (value >= least) & (value <= DBL_MAX);
  }
};

struct CellValue {
  int i;
  int j;
  double value;
};

// Copies into the field's tile, perhaps from itself, and returns the first cell whose value is not
// allowed. Unused cells may have any: the field gets 0 in regions, and for a wrong value in a hole.
std::optional<CellValue> copy_allowed(Cells from, const Field& to, Allowed allowed,
                                      const UnusedCells& unused);

// Waits for the device.
double value_on_host(Cells cells, int i, int j);

std::string value_text(double value);
std::string cell_text(const Grid& grid, int i, int j);
// Of the face of that cell on a side.
std::string face_text(const Grid& grid, Side side, int i, int j);
// As in "is NaN in cell i = 3, j = 2 (x = 0.35, y = 0.25); it must be finite".
std::string fault_text(const Grid& grid, const CellValue& cell, Allowed allowed);

}  // namespace halolab
