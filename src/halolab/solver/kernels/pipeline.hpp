#pragma once

#include "halolab/solver/kernels/pass.hpp"
#include "halolab/solver/level/level.hpp"

// Runs as many stages on each exchange as the halo allows. A halo of 1 gives the textbook
// algorithm and a wide one the fast one, with the same bits. The halo of b must be filled.
namespace halolab {

// Returns this rank's largest residual, if the stages measure it.
mpi::Located run_stages(Level& level, System& system, Stages stages, const Transfer& transfer = {});

void run_jacobi(Level& level, System& system, int sweeps, double omega);

}  // namespace halolab
