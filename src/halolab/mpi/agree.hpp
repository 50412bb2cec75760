#pragma once

#include <functional>

#include "halolab/mpi/communicator.hpp"

namespace halolab::mpi {

// Runs `work` on every rank. If it throws on any, all throw the lowest such rank's error as a
// SharedError. `work` must not wait for other ranks after a point where it can throw.
void agree(const Communicator& comm, const std::function<void()>& work);

}  // namespace halolab::mpi
