#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "halolab/from_input/build_problem.hpp"

namespace halolab::app {

// The input fields that a run needs again after its solve, and builds again to save memory. Their
// data files may have changed by then, so those that could are held against checksums. Collective.
class RebuiltFields {
 public:
  // Before the solve. Throws if `exact` cannot be built, so that a mistake in it costs no solve.
  RebuiltFields(const FieldBuilder& builder, const Problem& problem);

  // The source with its points, the coefficient, or the exact answer for the error. Unless that is
  // what it was before the solve, there is no field, and one more of the `errors`.
  std::optional<Field> build_again(Quantity quantity, std::vector<std::string>& errors) const;

 private:
  Field build(Quantity quantity) const;

  const FieldBuilder& builder_;
  UnusedCells unused_;
  Equation regions_;  // without the other terms, whose memory is needed
  std::map<Quantity, std::uint64_t> checksums_;
};

}  // namespace halolab::app
