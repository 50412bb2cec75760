#pragma once

#include <memory>
#include <string>

#include "halolab/exchange/delay_line.hpp"
#include "halolab/exchange/message.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// Moves one tile's messages, of which it knows only where they lie and how long they are.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  // Gives the addresses of those messages of the next exchange that must lie in the transport's own
  // memory, which is all zero at first.
  virtual void place(Messages&) const {}
  // The messages last until `finish`. It tells `delays` when each leaves, and when it waits for one
  // before going on. Only a mode that overlaps leaves any under way.
  virtual void start(const Messages& messages, DelayLine& delays) = 0;
  // Lets MPI work on those, and tells whether `finish` has nothing left to start or wait for.
  virtual bool progress() { return true; }
  virtual void finish() {}
};

// Turns the steps of the mode's schedule into MPI calls.
std::unique_ptr<Transport> make_executor(const mpi::Communicator& comm, const Links& links,
                                         const ExchangeOptions& options);

// A kind of transport, and what those who time or model it need to know.
struct TransportSpec {
  // Collective. It gives null on a rank without a tile.
  std::unique_ptr<Transport> (*make)(const mpi::Communicator&, const Pattern&,
                                     const ExchangeOptions&);
  // The MPI calls that an exchange really makes: "MPI_Irecv, MPI_Isend, MPI_Waitall".
  std::string (*calls)(const ModeSpec&, mpi::Waiting);
  // Leaves out the ways of packing that it cannot serve.
  ExchangeOptions (*restricted)(ExchangeOptions) = [](ExchangeOptions options) { return options; };
  // Whether `make` takes collective calls, which have no nonblocking forms.
  bool has_collective_setup = false;
  // Whether messages bypass MPI within a node, whatever the packing.
  bool uses_shared_memory = false;
  int latencies_a_message = 1;
};

extern const TransportSpec neighbor_collective;
extern const TransportSpec one_sided;
extern const TransportSpec shared_boxes;

inline std::string calls_made(const ModeSpec& mode, mpi::Waiting waiting) {
  return mode.transport().calls(mode, waiting);
}

}  // namespace halolab
