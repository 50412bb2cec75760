#pragma once

#include <deque>
#include <span>
#include <vector>

#include "halolab/exchange/payloads.hpp"

namespace halolab {

// Requests made once: a receive for each link, then a send for each. A request is tied to an
// address, so messages that lie in the field need a set for each field.
class PersistentRequests {
 public:
  // For the field that was packed last.
  std::span<MPI_Request> get(MPI_Comm comm, const Links& links, const Payloads& payloads);

 private:
  struct Set {
    const void* identity = nullptr;
    std::vector<mpi::Request> owners;
    std::vector<MPI_Request> requests;
  };

  std::deque<Set> sets_;
};

}  // namespace halolab
