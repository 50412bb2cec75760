#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "halolab/names.hpp"

namespace halolab {

enum class StencilShape { star, box };

constexpr auto names(StencilShape) { return std::array{"star", "box"}; }

enum class ValueType { float32, float64 };

constexpr auto names(ValueType) { return std::array{"float32", "float64"}; }

// Fields that are alike.
struct FieldGroup {
  int count = 1;
  int levels = 1;  // values a cell, side by side in memory
  ValueType type = ValueType::float64;

  int value_bytes() const { return type == ValueType::float32 ? 4 : 8; }
  int cell_bytes() const { return levels * value_bytes(); }  // of one field
};

// The user's own stencil code, as the [workload] table describes it.
struct WorkloadConfig {
  std::int64_t steps = 0;
  StencilShape stencil = StencilShape::star;
  int radius = 1;
  double seconds_per_cell = 0.0;
  std::int64_t reduce_every = 0;  // steps; 0 for never
  std::vector<FieldGroup> fields{};

  std::int64_t cell_bytes() const {
    std::int64_t bytes = 0;
    for (const FieldGroup& group : fields) bytes += std::int64_t{group.count} * group.cell_bytes();
    return bytes;
  }
};

}  // namespace halolab
