#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halolab/field/extent.hpp"
#include "halolab/solver/borders/conditions.hpp"

namespace halolab {

// The faces at which a region touches another, or a Dirichlet wall. No flow is counted through
// them, so a jump of u there is a short circuit that the answer would hide.
class Contacts {
 public:
  // The equation's regions must have their halo.
  Contacts(const Level& level, const Equation& equation, const Conditions& conditions);

  // Collective. Throws for a jump between two regions of constant values, and returns a warning for
  // any other. The values of the regions must have their halo.
  std::optional<std::string> check(const Forcing& forcing) const;

 private:
  // A cell of a region, and the other region that lies to its right or above it.
  struct Border {
    int i;
    int j;
    Side side;
    int region;
    int neighbour;
  };
  // A face on which two conditions ask for different values.
  struct Jump {
    int i;
    int j;
    int from;
    int to;
    double from_value;
    double to_value;
    bool has_no_resistance;
  };

  std::vector<Jump> jumps_in(const Forcing& forcing, const HostField& held) const;
  std::vector<Extent> values_by_condition(const Forcing& forcing, const HostField& held) const;
  std::optional<std::string> describe_first(const std::vector<Jump>& jumps) const;

  const Level& level_;
  const Conditions& conditions_;
  Coefficient region_;
  std::vector<HeldAt> held_at_;
  std::vector<Border> borders_;
};

}  // namespace halolab
