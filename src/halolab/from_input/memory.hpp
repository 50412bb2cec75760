#pragma once

#include "halolab/input/config.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/solver/level/footprint.hpp"

namespace halolab {

// What a run's memory depends on, beside its input.
struct RunShape {
  const Decomposition& decomposition;
  int halo = 1;
  int threads = 1;
  bool restarts = false;             // from a checkpoint that is there
  std::optional<Texture> texture{};  // without it, the estimate is that of the best case
};

// The most that a rank holds at any one time during a run, apart from the program itself. Rank 0's
// includes the whole field that it scatters or gathers. Needs no MPI.
Footprint run_footprint(const Config& config, const MethodSpec& method, const RunShape& shape,
                        int rank);

// What a rank has resident before it makes a field, under MPICH on one node.
inline constexpr double usual_program_bytes = 32 << 20;

// Whether any face takes its k from equation.coefficient.
bool uses_cell_coefficient(const Config& config);

// How many fields a Problem has besides u and f.
int coefficient_fields(const Config& config);

// Collective. Throws SharedError if a rank, or the ranks of a node together, cannot have this much
// of the host's memory on top of what they hold. A GPU's own memory is not checked.
void require_memory(const mpi::Communicator& comm, const Footprint& footprint);

// The same, unless the input turns it off.
void require_memory(const mpi::Communicator& comm, const Footprint& footprint,
                    const Config& config);

}  // namespace halolab
