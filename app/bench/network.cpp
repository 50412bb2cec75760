#include "bench/network.hpp"

#include <algorithm>
#include <numeric>

#include "halolab/mpi/placement.hpp"

namespace halolab::bench {
namespace {

// What the first rank of a link tells rank 0. The others leave it zero, so a sum gathers it.
struct LinkFigures {
  double on_node = 0.0;
  double eager_limit = 0.0;
  double noisy = 0.0;
  MessageCost cost{.misfit = 0.0};
};

// The two ranks of a link, with a communicator of their own.
class RankPair {
 public:
  RankPair(MPI_Comm both, mpi::Waiting waiting) : comm_(both) {
    comm_.set_waiting(waiting);
    std::iota(sent_.begin(), sent_.end(), 1.0);
  }

  LinkFigures measure(const mpi::Repeats& repeats) {
    const std::vector<double> bytes{8, 512, 8192, 131'072, 1'048'576};
    std::vector<mpi::Work> works;
    for (const double size : bytes) {
      works.emplace_back([this, size] { round_trip(static_cast<int>(size / sizeof(double))); });
    }
    const std::vector<mpi::Timing> trips = mpi::time_in_turns(comm_, works, repeats);
    std::vector<double> seconds;
    for (const mpi::Timing& timing : trips) seconds.push_back(timing.slowest.median / 2);
    const bool noisy = trips.front().slowest.noisy() || trips.back().slowest.noisy();
    return {comm_.node().ranks == 2 ? 1.0 : 0.0, static_cast<double>(eager_limit()),
            noisy ? 1.0 : 0.0, fit_message_cost(bytes, seconds)};
  }

  // By bisection, in whole doubles.
  std::int64_t eager_limit() {
    int completes = 0;
    int waits = static_cast<int>(sent_.size()) + 1;
    while (waits - completes > 1) {
      const int middle = (completes + waits) / 2;
      (completes_unreceived(middle) ? completes : waits) = middle;
    }
    return completes * std::int64_t{sizeof(double)};
  }

  // Whether the largest message comes back as it left.
  bool echoes() {
    std::fill(received_.begin(), received_.end(), 0.0);
    round_trip(static_cast<int>(sent_.size()));
    return received_ == sent_;
  }

 private:
  enum Tag { trip, probe };

  MPI_Request post_send(const double* values, int count, Tag tag) const {
    MPI_Request request = MPI_REQUEST_NULL;
    mpi::check(MPI_Isend(values, count, MPI_DOUBLE, 1 - comm_.rank(), tag, comm_.get(), &request));
    return request;
  }
  void send(const double* values, int count) const {
    MPI_Request request = post_send(values, count, trip);
    comm_.wait(request);
  }
  void receive(int count, Tag tag) {
    comm_.start_and_wait(MPI_Irecv, received_.data(), count, MPI_DOUBLE, 1 - comm_.rank(), tag,
                         comm_.get());
  }

  void round_trip(int count) {
    if (comm_.is_root()) send(sent_.data(), count);
    receive(count, trip);
    if (!comm_.is_root()) send(received_.data(), count);
  }

  // Round trips that leave after the message give it all the progress it can use, so the answer
  // does not rest on a timer.
  bool completes_unreceived(int count) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (comm_.is_root()) request = post_send(sent_.data(), count, probe);
    for (int n = 0; n < 16; ++n) round_trip(1);
    int done = mpi::test(request) ? 1 : 0;
    comm_.broadcast(&done, 1, MPI_INT);
    if (!comm_.is_root()) receive(count, probe);
    comm_.wait(request);
    return done != 0;
  }

  mpi::Communicator comm_;
  std::vector<double> sent_ = std::vector<double>(largest_probe / sizeof(double));
  std::vector<double> received_ = std::vector<double>(sent_.size());
};

std::vector<int> ranks_node_by_node(const mpi::Communicator& comm) {
  const std::vector<int> leaders = comm.all_gather(comm.node().leader);
  std::vector<int> ring(comm.size());
  std::iota(ring.begin(), ring.end(), 0);
  std::stable_sort(ring.begin(), ring.end(), [&](int a, int b) { return leaders[a] < leaders[b]; });
  return ring;
}

// Link n joins places n and n + 1. No rank is on two links of a round, which on an odd ring takes
// a third round.
int round_of_link(int link, int places) {
  return places % 2 == 1 && link == places - 1 ? 2 : link % 2;
}

}  // namespace

std::vector<MeasuredLink> measure_links(const mpi::Communicator& comm, const Options& options) {
  const int places = comm.size();
  const int count = places > 2 ? places : places - 1;
  const std::vector<int> ring = ranks_node_by_node(comm);
  const auto place =
      static_cast<int>(std::find(ring.begin(), ring.end(), comm.rank()) - ring.begin());

  std::vector<LinkFigures> figures(count);
  for (int round = 0; round < std::min(count, 2 + places % 2); ++round) {
    int link = MPI_UNDEFINED;
    for (const int mine : {place, wrapped(place - 1, places)}) {
      if (mine < count && round_of_link(mine, places) == round) link = mine;
    }
    mpi::Comm both;
    const bool idle = link == MPI_UNDEFINED;
    {
      const mpi::InCall in_call("MPI_Comm_split");
      mpi::check(MPI_Comm_split(comm.get(), link, link == place ? 0 : 1, both.out()));
    }
    bool right = true;
    if (!idle) {
      RankPair pair(both.get(), comm.waiting());
      const LinkFigures measured = pair.measure(options.repeats(0.5));
      if (link == place) figures[link] = measured;
      right = pair.echoes();
    }
    require_right(comm, right, "a round trip of MPI_Isend and MPI_Irecv");
  }
  constexpr int doubles = sizeof(LinkFigures) / sizeof(double);
  comm.allreduce(figures.data(), count * doubles, MPI_DOUBLE, MPI_SUM);

  const std::vector<std::string> hosts = comm.gather(mpi::host_name());
  std::vector<MeasuredLink> links;
  for (int n = 0; n < count && comm.is_root(); ++n) {
    const int a = ring[n];
    const int b = ring[(n + 1) % places];
    links.push_back({{a, b},
                     {hosts[a], hosts[b]},
                     figures[n].on_node != 0,
                     static_cast<std::int64_t>(figures[n].eager_limit),
                     figures[n].cost,
                     figures[n].noisy != 0});
  }
  return links;
}

}  // namespace halolab::bench
