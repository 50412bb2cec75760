#pragma once

#include <deque>
#include <optional>

#include "halolab/exchange/peer_messages.hpp"
#include "halolab/field/array.hpp"
#include "halolab/mesh/slabs.hpp"
#include "halolab/solver/level/timed_level.hpp"
#include "halolab/solver/methods/direct/ladder.hpp"

namespace halolab::direct {

// Finds the values between the blocks. Their stretches are joined in pairs, the pairs in pairs, and
// so on, and the values then come back down. The tree follows from the blocks' numbers, so the bits
// do not depend on who has them. In each round, a rank sends at most one message and receives one.
class BlockTree {
 public:
  BlockTree(TimedLevel& level, const Slabs& slabs, int modes);

  // Of one of this rank's blocks. It reaches from the last line of the block before to its own
  // last.
  Stretches of_block(int block) const;
  // Collective. It takes each block's stretch, and leaves the values at its ends.
  void solve();

 private:
  // In a round, each block whose number is a multiple of twice the span takes in the one that is a
  // span further on. One such pair may straddle each end of the slab.
  struct Round {
    Round(const mpi::Communicator& comm, const Slabs& slabs, int distance, std::ptrdiff_t pitch);

    int span;
    Range pairs;                  // whose lower block is this rank's
    std::optional<int> leaving;   // this rank's block, whose lower block is another's
    std::optional<int> arriving;  // another rank's block, whose lower block is this one's
    PeerMessages stretch_out;
    PeerMessages stretch_in;
    PeerMessages ends_out;
    PeerMessages ends_in;
  };

  void join_pairs(Round& round);
  void split_pairs(Round& round);
  void pass_on(PeerMessages& outgoing, PeerMessages& incoming);
  // Calls `step(lower, upper, mode)`.
  template <class Step>
  void for_each_pair(const Round& round, const Step& step);

  TimedLevel& level_;
  int modes_;
  std::ptrdiff_t pitch_;
  Range slab_;
  HostArray<double> stretches_;
  std::deque<Round> rounds_;
};

}  // namespace halolab::direct
