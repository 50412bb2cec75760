#pragma once

#include "halolab/solver/kernels/pass.hpp"
#include "halolab/solver/level/level.hpp"

// The smoothers as a textbook has them: an exchange, then a plain loop. Read these first. The
// passes in cpu/ and device/ are faster and give the same bits. Along seams, they use these loops.
namespace halolab::reference {

// Relaxes the cells of one colour in place, but for those whose weight is zero.
void half_sweep(const Operator& op, const Relaxation& relaxation, Colour colour, const Box& box,
                Cells u, Cells b);

// One phase of the n-th half-sweep, after an exchange.
void run_phase(Level& level, System& system, const Stages& stages, int n, Phase phase, Work work);

// A coarse cell gets the sum of its children's residuals.
void sum_into_parents(const Transfer& transfer, const Box& box, Cells r);

// As in pipeline.hpp, for a system whose flags are not set.
mpi::Located run_stages(Level& level, System& system, const Stages& stages,
                        const Transfer& transfer);
void run_jacobi(Level& level, System& system, int sweeps, double omega);

}  // namespace halolab::reference
