#pragma once

#include "halolab/exchange/links.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// Makes a tile's messages take a simulated latency. The real ones travel as always. Beside each
// goes the time at which it left, and its receiver leaves it alone until it is due. Without a
// latency, every call returns at once.
class DelayLine {
 public:
  DelayLine(const mpi::Communicator& comm, const Links& links, const SimulatedLatency& latency)
      : comm_(comm), links_(links), latency_(latency) {}
  DelayLine(const DelayLine&) = delete;
  DelayLine& operator=(const DelayLine&) = delete;

  // Before the link's message is sent.
  void depart(const Link& to) {
    if (latency_.seconds > 0) send_time(to);
  }
  // After it has been received.
  void await(const Link& from) {
    if (latency_.seconds > 0) await_due(from);
  }
  void depart_all() {
    for (const Link& link : links_) depart(link);
  }
  bool all_due();
  // Ends an exchange.
  void await_all();

 private:
  enum class Arrival { unknown, asked, known };
  struct Times {
    double left = 0.0;
    double peer_left = 0.0;
    MPI_Request sending = MPI_REQUEST_NULL;
    MPI_Request receiving = MPI_REQUEST_NULL;
    Arrival arrival = Arrival::unknown;
  };

  double now() const { return wall_seconds() - latency_.clock_offset; }
  void send_time(const Link& to);
  bool is_due(const Link& from);
  void await_due(const Link& from);

  const mpi::Communicator& comm_;
  Links links_;
  SimulatedLatency latency_;
  PerSide<Times> times_;
};

}  // namespace halolab
