#pragma once

#include <memory>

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

// These three are collective, and give null on a rank without a tile.
std::unique_ptr<Transport> make_neighbor_transport(const mpi::Communicator& comm,
                                                   const Pattern& pattern,
                                                   const ExchangeOptions& options);
std::unique_ptr<Transport> make_rma_transport(const mpi::Communicator& comm, const Pattern& pattern,
                                              const ExchangeOptions& options);
std::unique_ptr<Transport> make_shared_transport(const mpi::Communicator& comm,
                                                 const Pattern& pattern,
                                                 const ExchangeOptions& options);

}  // namespace halolab
