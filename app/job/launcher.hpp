#pragma once

#include <optional>
#include <string>

// What the launcher says of this process through its environment, whatever MPI makes of it.
namespace halolab::app {

// Whether this is the launcher's first process, or was started without one.
bool launched_first();

// A message if the launcher started several processes that each take themselves for a whole job.
std::optional<std::string> launch_mismatch(int world_size);

}  // namespace halolab::app
