#pragma once

#include "halolab/from_input/input_fields.hpp"
#include "halolab/input/config.hpp"
#include "halolab/session/session.hpp"

// From a Config to what a Session takes. All of this is collective, and throws SharedError.
namespace halolab {

// The tiles, halo and exchange options for this job, once its fields are known to fit in memory.
// A restart needs room for its checkpoint's fields too.
Distribution distribute(const mpi::Communicator& comm, const Config& config,
                        bool reads_checkpoint = false);
// The same, on tiles that are settled.
Distribution distribute_on(const Decomposition& tiles, const mpi::Communicator& comm,
                           const Config& config, bool reads_checkpoint = false);

Problem build_problem(const mpi::Communicator& comm, const Config& config,
                      const Distribution& distribution, const ArrayReader& arrays);
// For an input that differs from the session's only in its values on the walls, in the regions and
// at the points.
void rebuild_forcing(const FieldBuilder& builder, Session& session);

}  // namespace halolab
