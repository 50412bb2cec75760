#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "halolab/exchange/links.hpp"
#include "halolab/exchange/options.hpp"

namespace halolab {

enum class Call : std::uint8_t {
  send,
  ssend,
  recv,
  sendrecv,
  isend,
  issend,
  irecv,
  start_all,  // every send and every receive, from persistent requests
  wait_all,   // for all that has been started
  compute,    // the caller computes
};

constexpr auto names(Call) {
  return std::array{"MPI_Send",   "MPI_Ssend", "MPI_Recv",     "MPI_Sendrecv", "MPI_Isend",
                    "MPI_Issend", "MPI_Irecv", "MPI_Startall", "MPI_Waitall",  "compute"};
}

// Whether the call returns only once its own messages are complete.
constexpr bool is_blocking(Call call) {
  return call == Call::send || call == Call::ssend || call == Call::recv || call == Call::sendrecv;
}

// Whether the send waits for its receive however small it is.
constexpr bool is_synchronous(Call call) { return call == Call::ssend || call == Call::issend; }

// One call, and the sides that it sends to and receives from. It is small because the simulator
// holds the steps of a million ranks.
class Step {
 public:
  explicit Step(Call call, const Link* to = nullptr, const Link* from = nullptr)
      : call_(call), to_(encode(to)), from_(encode(from)) {}

  Call call() const { return call_; }
  std::optional<Side> to() const { return decode(to_); }
  std::optional<Side> from() const { return decode(from_); }
  bool operator==(const Step&) const = default;

 private:
  static constexpr std::uint8_t nobody = all_sides.size();
  static std::uint8_t encode(const Link* link) {
    return link != nullptr ? static_cast<std::uint8_t>(link->side) : nobody;
  }
  static std::optional<Side> decode(std::uint8_t code) {
    return code != nobody ? std::optional(static_cast<Side>(code)) : std::nullopt;
  }

  Call call_;
  std::uint8_t to_;
  std::uint8_t from_;
};

// What one rank does in one exchange. As with MPI_PROC_NULL, a call on a null link does nothing.
class Schedule {
 public:
  Schedule() { steps_.reserve(2 * all_sides.size() + 2); }

  void send(const Link* to) { transfer(Call::send, to, nullptr); }
  void ssend(const Link* to) { transfer(Call::ssend, to, nullptr); }
  void recv(const Link* from) { transfer(Call::recv, nullptr, from); }
  void sendrecv(const Link* to, const Link* from) { transfer(Call::sendrecv, to, from); }
  void isend(const Link* to) { transfer(Call::isend, to, nullptr); }
  void issend(const Link* to) { transfer(Call::issend, to, nullptr); }
  void irecv(const Link* from) { transfer(Call::irecv, nullptr, from); }
  void start_all() { steps_.emplace_back(Call::start_all); }
  void wait_all() { steps_.emplace_back(Call::wait_all); }
  void compute() { steps_.emplace_back(Call::compute); }
  // Any call that sends, receives or does both.
  void transfer(Call call, const Link* to, const Link* from) {
    if (to != nullptr || from != nullptr) steps_.emplace_back(call, to, from);
  }

  const std::vector<Step>& steps() const { return steps_; }

 private:
  std::vector<Step> steps_;
};

}  // namespace halolab
