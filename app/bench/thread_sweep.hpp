#pragma once

#include "bench/bench.hpp"

namespace halolab::bench {

// Collective. Rank 0 shares one sum among more and more threads while the other ranks sleep.
Table sweep_threads(const mpi::Communicator& comm, const Options& options);

}  // namespace halolab::bench
