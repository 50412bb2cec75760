#pragma once

#include <functional>
#include <string>

#include "halolab/mpi/communicator.hpp"

namespace halolab::mpi {

// Runs `work` on every rank. If it throws on any, all throw the lowest such rank's error as a
// SharedError. `work` must not wait for other ranks after a point where it can throw.
void agree(const Communicator& comm, const std::function<void()>& work);

// The same, for work that only rank 0 does.
void on_root(const Communicator& comm, const std::function<void()>& work);

// Runs `find` on rank 0, and gives all ranks its result, or its error as a SharedError.
std::string root_text(const Communicator& comm, const std::function<std::string()>& find);

}  // namespace halolab::mpi
