#pragma once

#include "halolab/solver/methods/method_spec.hpp"

namespace halolab {

MethodSpec plain_cg();
// Only for a uniform operator.
MethodSpec cg_with_geometric_multigrid();
MethodSpec cg_with_aggregation();
// The same cycles without conjugation, each scaled to leave the least error.
MethodSpec aggregation_multigrid();

}  // namespace halolab
