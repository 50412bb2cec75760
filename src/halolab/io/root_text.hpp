#pragma once

#include <functional>
#include <string>

#include "halolab/mpi/agree.hpp"

namespace halolab::io {

// Runs `find` on rank 0, and gives all ranks its result, or its error as a SharedError.
inline std::string root_text(const mpi::Communicator& comm,
                             const std::function<std::string()>& find) {
  std::string text;
  mpi::agree(comm, [&] {
    if (comm.is_root()) text = find();
  });
  comm.broadcast(text);
  return text;
}

}  // namespace halolab::io
