#pragma once

#include <cstdint>
#include <vector>

#include "halolab/exchange/buffer.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// One message to or from each of a few ranks that need not be neighbours, as when a coarse level
// moves to fewer ranks. The messages lie end to end, in memory that kernels and the host can reach.
class PeerMessages {
 public:
  struct Message {
    int peer;
    std::int64_t size;
  };

  PeerMessages(const mpi::Communicator& comm, std::vector<Message> messages);
  PeerMessages(const PeerMessages&) = delete;
  PeerMessages& operator=(const PeerMessages&) = delete;
  ~PeerMessages();

  bool empty() const { return messages_.empty(); }
  double* data(std::size_t message = 0) const { return buffer_.doubles() + offsets_[message]; }

  // Both wait for the kernels that may still use the memory.
  void start_sending();
  void start_receiving();
  void wait();

 private:
  const mpi::Communicator& comm_;
  std::vector<Message> messages_;
  std::vector<std::int64_t> offsets_{0};
  MessageBuffer buffer_;
  std::vector<MPI_Request> requests_;
};

inline void send_and_receive(PeerMessages& outgoing, PeerMessages& incoming) {
  incoming.start_receiving();
  outgoing.start_sending();
  incoming.wait();
  outgoing.wait();
}

}  // namespace halolab
