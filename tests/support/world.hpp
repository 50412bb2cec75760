#pragma once

#include "halolab/mpi/communicator.hpp"

namespace halolab::testing {

// All the ranks of the test. Use EXPECT rather than ASSERT before a collective call, so that a rank
// that fails does not leave the others waiting.
mpi::Communicator& world();

// This rank alone, for reference answers.
mpi::Communicator& alone();

}  // namespace halolab::testing
