#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "halolab/measure/timeline.hpp"
#include "halolab/mpi/datatype.hpp"
#include "halolab/mpi/handle.hpp"
#include "halolab/mpi/node.hpp"

namespace halolab::mpi {

enum class Waiting {
  block,  // MPI's own blocking calls, which spin
  poll,   // their nonblocking forms, tested in a loop that yields the core
};

constexpr auto names(Waiting) { return std::array{"block", "poll"}; }

// Two reductions that share their messages.
struct SumAndMax {
  std::uint64_t sum = 0;
  std::int64_t max = 0;

  void join(const SumAndMax& other) { *this = {sum + other.sum, std::max(max, other.max)}; }
};

// A value and the cell that has it, as j * nx + i. The default loses to any cell.
struct Located {
  double value = -std::numeric_limits<double>::infinity();
  std::int64_t index = std::numeric_limits<std::int64_t>::max();

  // The order of MPI_MAXLOC: ties go to the lower index.
  constexpr bool beats(const Located& other) const {
    return value > other.value || (value == other.value && index < other.index);
  }
  constexpr void join(const Located& other) {
    if (other.beats(*this)) *this = other;
  }
};

// A private duplicate of a communicator, and the way its ranks wait for each other.
class Communicator {
 public:
  // Collective. It starts out polling if any node has more ranks than CPUs. MPI_COMM_SELF is not
  // duplicated, and nothing here calls MPI for it, so MPI need not be running.
  explicit Communicator(MPI_Comm parent);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  bool uses_mpi() const { return comm_.get() != MPI_COMM_NULL; }
  MPI_Comm get() const { return uses_mpi() ? comm_.get() : MPI_COMM_SELF; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  const Node& node() const { return node_; }
  bool oversubscribed() const { return oversubscribed_; }
  Timeline& timeline() const { return timeline_; }

  // All ranks must wait in the same way: a blocking collective does not match a nonblocking one.
  Waiting waiting() const { return waiting_; }
  void set_waiting(Waiting waiting) { waiting_ = waiting; }
  // Called on every fruitless pass of a polling loop, wherever the rank waits.
  void set_on_idle(std::function<void()> on_idle) { on_idle_ = std::move(on_idle); }

  template <class Done>
  void poll_until(const Done& done) const {
    const InCall in_call("MPI_Test");
    while (!done()) {
      if (on_idle_) on_idle_();
      std::this_thread::yield();
    }
  }
  void wait_all(std::span<MPI_Request> requests) const;
  void wait(MPI_Request& request) const { wait_all({&request, 1}); }

  // These two always call MPI, so code that a lone process can reach asks `uses_mpi` first.
  //
  // Makes a nonblocking call with these arguments and a request, and waits for it.
  template <class Nonblocking, class... Arguments>
  void start_and_wait(Nonblocking nonblocking, Arguments... arguments) const {
    MPI_Request request = MPI_REQUEST_NULL;
    check(nonblocking(arguments..., &request));
    wait(request);
  }
  // Makes the blocking call of this name, or its nonblocking twin if the ranks poll.
  template <class Blocking, class Nonblocking, class... Arguments>
  void collective(const char* name, Blocking blocking, Nonblocking nonblocking,
                  Arguments... arguments) const {
    const InCall in_call(name);
    if (waiting_ == Waiting::block) return check(blocking(arguments...));
    start_and_wait(nonblocking, arguments...);
  }

  void barrier() const;
  void allreduce(void* values, int count, MPI_Datatype type, MPI_Op operation) const;
  void allreduce(std::span<SumAndMax> values) const;
  // The largest value over all ranks, with its cell, on a grid of so many. NaN counts as infinity.
  Located max_location(Located mine, std::int64_t cells) const;
  void broadcast(void* values, int count, MPI_Datatype type, int root = 0) const;
  void broadcast(std::string& text, int root = 0) const;
  // Every rank's bytes, by rank, on rank 0; nothing elsewhere.
  std::vector<std::string> gather(const std::string& bytes) const;
  // Every rank's value, by rank, on every rank.
  std::vector<int> all_gather(int value) const;

  template <class T>
  T reduced(T value, MPI_Op operation) const {
    allreduce(&value, 1, type_of<T>(), operation);
    return value;
  }
  bool any(bool flag) const { return reduced(flag ? 1 : 0, MPI_MAX) != 0; }

 private:
  Comm comm_;
  int rank_ = 0;
  int size_ = 1;
  Node node_;
  Datatype two_words_;  // a SumAndMax or a Located
  Operation sum_and_max_;
  Operation wide_max_location_;
  bool oversubscribed_ = false;
  Waiting waiting_ = Waiting::poll;
  std::function<void()> on_idle_;
  mutable Timeline timeline_;
};

}  // namespace halolab::mpi
