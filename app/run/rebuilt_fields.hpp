#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "halolab/from_input/build_problem.hpp"

namespace halolab {

// The input fields that a run needs again after its solve, and builds again to save memory. Their
// data files may have changed by then, so those that could are held against checksums. Collective.
class RebuiltFields {
 public:
  // Before the solve. Throws if `exact` cannot be built, so that a mistake in it costs no solve.
  RebuiltFields(const FieldBuilder& builder, const Problem& problem);

  // Nothing, and one more of the `errors`, unless the field is what it was before the solve.
  std::optional<Field> source();
  std::optional<Field> coefficient();
  std::optional<Field> exact();

  const std::vector<std::string>& errors() const { return errors_; }

 private:
  Field build(Quantity quantity) const;
  std::optional<Field> unchanged(Quantity quantity, const FieldInput& input);

  const FieldBuilder& builder_;
  UnusedCells unused_;
  Equation regions_;  // without the other terms, whose memory is needed
  std::map<Quantity, std::uint64_t> checksums_;
  std::vector<std::string> errors_;
};

}  // namespace halolab
