#pragma once

#include "halolab/session/problem.hpp"

namespace halolab {

// Collective. `given` is k on the faces_of() the tile along that direction, and the equation gets
// it as fields of cells. Throws for a value that is not allowed, and for a face that is given
// twice, at both ends of a ring or by two tiles, with different values.
void add_face_coefficient(const mpi::Communicator& comm, const Distribution& distribution,
                          const Field& given, Along along, const Blame& blame, Equation& equation);

}  // namespace halolab
