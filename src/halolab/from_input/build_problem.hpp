#pragma once

#include "halolab/from_input/input_fields.hpp"
#include "halolab/input/config.hpp"
#include "halolab/session/session.hpp"

// From a Config to what a Session takes. All of this is collective, and throws SharedError.
namespace halolab {

// As require_memory(), for a run of this problem by this method that holds so many of its fields
// already.
void require_memory_for(const Problem& problem, const MethodSpec& method,
                        const mpi::Communicator& comm, const Config& config,
                        const Distribution& distribution, int fields_held, bool restarts = false);

// The halo and the exchange options on these tiles, once the fields are known to fit in memory.
Distribution distribute_on(const Decomposition& tiles, const mpi::Communicator& comm,
                           const Config& config);

Problem build_problem(const mpi::Communicator& comm, const Config& config,
                      const Distribution& distribution, const ArrayReader& arrays);
// For an input that differs from the session's only in its values on the walls, in the regions and
// at the points.
void rebuild_forcing(const FieldBuilder& builder, Session& session);

}  // namespace halolab
