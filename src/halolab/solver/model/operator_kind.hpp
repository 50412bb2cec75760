#pragma once

namespace halolab {

// All that the choice of a method may depend on, besides the options.
enum class OperatorKind {
  uniform,  // it has the same couplings in every cell, and one condition along each side
  general,
};

}  // namespace halolab
