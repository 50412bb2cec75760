#pragma once

#include "halolab/input/config.hpp"
#include "halolab/problem/input_fields.hpp"
#include "halolab/solver/solver.hpp"

// From a Config to what a solver takes. All of this is collective, and throws SharedError.
namespace halolab {

struct Problem {
  Equation equation;
  Field u;
  Field source;
  Forcing forcing;
  UnusedCells unused;
  Guess guess = Guess::zero;
  Allowed in_guess = Allowed::finite;  // NaN too, if there may be holes
};

Decomposition decompose(const mpi::Communicator& comm, const Config& config);

// The tiles, halo and exchange options for this job, once its fields are known to fit in memory.
// A restart needs room for its checkpoint's fields too.
Distribution distribute(const mpi::Communicator& comm, const Config& config,
                        bool reads_checkpoint = false);

Problem build_problem(const mpi::Communicator& comm, const Config& config,
                      const Distribution& distribution, const ArrayReader& arrays);
// Only the values on the walls, in the regions and at the points. `unused` is the problem's.
Forcing build_forcing(const mpi::Communicator& comm, const Config& config,
                      const Distribution& distribution, const ArrayReader& arrays,
                      const UnusedCells& unused);

}  // namespace halolab
