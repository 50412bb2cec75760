#include "halolab/mpi/handle.hpp"

#include <array>
#include <string>

#include "halolab/error.hpp"

namespace halolab::mpi {

void throw_failure(int status) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  const std::string cause(text.data(), length);
  // No error class says this. MPICH counts its free communicators at the end of a long call stack.
  if (cause.find("free on this process") == std::string::npos)
    throw Error(Fault::system, "MPI failed: " + cause);
  throw Error(Fault::system,
              "MPI has run out of communicators, of which MPICH allows 2048 a process. Each live "
              "domain, input, solver or exchange holds one, and in the modes rma, shared and "
              "neighbor several; destroy or close those that you no longer need");
}

}  // namespace halolab::mpi
