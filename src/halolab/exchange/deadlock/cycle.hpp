#pragma once

#include <algorithm>
#include <vector>

#include "halolab/exchange/links.hpp"
#include "halolab/exchange/schedule.hpp"

namespace halolab {

enum class Role { sender, receiver };

// A rank inside a call that cannot return until one message is complete.
struct Wait {
  int rank = 0;
  Call call = Call::send;
  Role role = Role::sender;
  Link link;
  bool is_synchronous = false;  // the message is a send that no eager limit lets MPI buffer

  int tag() const { return role == Role::sender ? link.send_tag() : link.receive_tag(); }
};

// Each rank waits for the next, and the last for the first. Empty where there is no deadlock.
using Cycle = std::vector<Wait>;

// So that a cycle reads the same whichever of its ranks found it.
inline void start_at_lowest_rank(Cycle& cycle) {
  const auto by_rank = [](const Wait& a, const Wait& b) { return a.rank < b.rank; };
  std::rotate(cycle.begin(), std::min_element(cycle.begin(), cycle.end(), by_rank), cycle.end());
}

}  // namespace halolab
