#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halolab/solver/borders/contacts.hpp"
#include "halolab/solver/borders/unreached.hpp"

namespace halolab {

// With holes or regions, a condition can lose its effect without a trace in the answer. This finds
// such cases. It refers to its level and its walls, and its calls are collective.
class BorderChecks {
 public:
  BorderChecks(const Level& level, const Equation& equation, const Walls& walls)
      : level_(level),
        walls_(walls),
        conditions_(level, equation, walls.faces()),
        contacts_(level, equation, conditions_),
        unreached_(warning_of_unreached(level, equation, conditions_)) {}

  // Returns the warnings, or throws. The walls must have the forcing's values.
  std::vector<std::string> of(const Forcing& forcing) const {
    require_flows_to_arrive(level_, conditions_, walls_, forcing.walls);
    std::vector<std::string> warnings;
    for (const auto& warning : {unreached_, contacts_.check(forcing)}) {
      if (warning) warnings.push_back(*warning);
    }
    return warnings;
  }

 private:
  const Level& level_;
  const Walls& walls_;
  Conditions conditions_;
  Contacts contacts_;
  std::optional<std::string> unreached_;
};

}  // namespace halolab
