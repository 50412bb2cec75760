#pragma once

#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "halolab/exchange/deadlock/cycle.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// A wait, and which of its link's messages it is for, counting from 1.
struct NumberedWait {
  Wait wait;
  std::uint64_t sequence = 0;
};

// What ranks tell each other while they look for a deadlock by edge chasing.
struct Probe {
  enum class Kind {
    search,   // `waits` is a path, each waiting for the next and the last for the addressee
    confirm,  // `waits` is a cycle that a search found
    alarm,    // `waits` is a confirmed cycle
  };

  Kind kind = Kind::search;
  std::vector<NumberedWait> waits;
};

// Probes between ranks, on a communicator of their own. Only `drain` ever waits.
class Mailbox {
 public:
  // Collective.
  explicit Mailbox(const mpi::Communicator& comm);
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox();

  void send(int rank, Probe probe);
  std::optional<Probe> receive();
  // Whether every probe sent from here has been received.
  bool delivered();
  // Collective. Hands over all probes still under way; `read` must not send any.
  void drain(const std::function<void(const Probe&)>& read);

 private:
  struct Sent {
    Probe probe;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  const mpi::Communicator& comm_;
  mpi::Comm post_;
  std::list<Sent> sent_;
};

}  // namespace halolab
