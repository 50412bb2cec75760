#include "halolab/mpi/handle.hpp"

#include <array>
#include <string>

#include "halolab/error.hpp"

namespace halolab::mpi {

void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw Error(Fault::system, "MPI failed: " + std::string(text.data(), length));
}

}  // namespace halolab::mpi
