#pragma once

#include <memory>
#include <string>

#include "halolab/exchange/delay_line.hpp"
#include "halolab/exchange/links.hpp"
#include "halolab/exchange/payloads.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// Moves one tile's messages. An exchange calls the first four functions in their order.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  virtual void pack(const Field& field) = 0;
  // It tells `delays` when each message leaves, and when it waits for one before going on.
  virtual void start(DelayLine& delays) = 0;
  virtual void finish() {}
  virtual void unpack() = 0;

  // Whether `start` leaves messages under way.
  virtual bool overlaps() const { return false; }
  // Lets MPI work on those, and tells whether all are complete.
  virtual bool progress() { return true; }
};

// Turns the steps of the mode's schedule into MPI calls.
std::unique_ptr<Transport> make_executor(const mpi::Communicator& comm, const Links& links,
                                         const Pattern& pattern, const ExchangeOptions& options);

// A kind of transport, and what those who time or model it need to know.
struct TransportSpec {
  // Collective. It gives null on a rank without a tile.
  std::unique_ptr<Transport> (*make)(const mpi::Communicator&, const Pattern&,
                                     const ExchangeOptions&);
  // The MPI calls that an exchange really makes: "MPI_Irecv, MPI_Isend, MPI_Waitall".
  std::string (*calls)(const ModeSpec&, mpi::Waiting);
  // Whether `make` takes collective calls, which have no nonblocking forms.
  bool has_collective_setup = false;
  // Whether edges of up to `largest_shared_bytes` bypass MPI within a node, whatever the packing.
  bool uses_shared_memory = false;
  int latencies_a_message = 1;
};

extern const TransportSpec neighbor_collective;
extern const TransportSpec one_sided;
extern const TransportSpec shared_outboxes;

inline std::string calls_made(const ModeSpec& mode, mpi::Waiting waiting) {
  return mode.transport().calls(mode, waiting);
}

}  // namespace halolab
