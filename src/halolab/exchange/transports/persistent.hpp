#pragma once

#include <deque>
#include <span>
#include <vector>

#include "halolab/exchange/message.hpp"
#include "halolab/exchange/transports/eager_limit.hpp"
#include "halolab/mpi/handle.hpp"

namespace halolab {

// Requests made once: a receive for each link, then a send for each that is not buffered. A request
// is tied to an address, so messages that lie in the field need a set for each field.
class PersistentRequests {
 public:
  std::span<MPI_Request> get(MPI_Comm comm, const Links& links, const Messages& messages,
                             const PerSide<SendMode>& sends);

 private:
  struct Set {
    Messages messages;
    std::vector<mpi::Request> owners;
    std::vector<MPI_Request> requests;
  };

  std::deque<Set> sets_;
};

}  // namespace halolab
