#pragma once

#include "halolab/api/domain.hpp"
#include "halolab/solver/model/equation.hpp"

// From the library's arguments to the solver's.
namespace halolab {

// Collective. Its fields are copies, with room for the halo that these options work fastest with.
Equation equation_of(const DomainParts& domain, const Model& model, const SolverOptions& options);
int halo_for(const DomainParts& domain, const SolverOptions& options, OperatorKind kind);

// Collective. Fills `held` as a Forcing wants it.
void hold_regions(const DomainParts& domain, const Field& regions, const CellValues& values,
                  const Field& held);
// Throws on this rank alone.
void require_sound(const DomainParts& domain, bool has_axis, const WallValues& walls,
                   const std::vector<PointSource>& points);

}  // namespace halolab
