#pragma once

#include <memory>

#include "halolab/exchange/links.hpp"
#include "halolab/exchange/payloads.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// Moves one tile's messages, which are packed before `start` and unpacked after `finish`.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  virtual Payloads& payloads() = 0;
  virtual void start() = 0;
  virtual void finish() {}
  // Whether `start` leaves messages under way.
  virtual bool overlaps() const { return false; }
};

// Turns the steps of the mode's schedule into MPI calls.
std::unique_ptr<Transport> make_executor(const mpi::Communicator& comm, const Pattern& pattern,
                                         const ExchangeOptions& options);

// These two are collective, and give null on a rank without a tile.
std::unique_ptr<Transport> make_neighbor_transport(const mpi::Communicator& comm,
                                                   const Pattern& pattern,
                                                   const ExchangeOptions& options);
std::unique_ptr<Transport> make_rma_transport(const mpi::Communicator& comm, const Pattern& pattern,
                                              const ExchangeOptions& options);

}  // namespace halolab
