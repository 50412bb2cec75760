#pragma once

#include <optional>
#include <string>

#include "halolab/from_input/input_fields.hpp"

// A value of an array is missing if it is not finite. An ArrayReader gives NaN for any other
// marker.
namespace halolab {

void replace_missing(Cells cells, const Box& box, double stand_in);

// The message for an input that is not finite in cell (i, j), or on that cell's face on a `side`.
// It is `fault`, unless a missing value is the cause, which it then names with the way out.
std::string with_cause(const std::string& fault, const FieldBuilder& builder,
                       const FieldInput& input, int i, int j, std::optional<Side> side = {});

}  // namespace halolab
