#include "halolab/solver/methods/direct/block_tree.hpp"

#include <algorithm>

#include "halolab/field/bands.hpp"

namespace halolab::direct {
namespace {

// The pair n has the blocks 2 n span and (2 n + 1) span.
Range pairs_with_lower_block_in(const Range& slab, int span, int blocks) {
  const auto first_from = [&](int block) { return (block + 2 * span - 1) / (2 * span); };
  return {first_from(slab.begin), first_from(std::max(std::min(slab.end, blocks - span), 0))};
}

std::optional<int> leaving_block(const Range& slab, int span) {
  const int first_multiple = (slab.begin + span - 1) / span;
  const bool leaves = first_multiple % 2 == 1 && first_multiple * span < slab.end;
  return leaves ? std::optional(first_multiple * span) : std::nullopt;
}

std::optional<int> arriving_block(const Range& slab, const Range& pairs, int span) {
  const int last_upper = (2 * pairs.end - 1) * span;
  return !pairs.empty() && last_upper >= slab.end ? std::optional(last_upper) : std::nullopt;
}

// No message without a block. Otherwise one, whose peer has the block `shift` further on.
std::vector<PeerMessages::Message> message(const Slabs& slabs, std::optional<int> block, int shift,
                                           std::ptrdiff_t values) {
  if (!block) return {};
  return {{slabs.rank_of(*block + shift), values}};
}

}  // namespace

BlockTree::Round::Round(const mpi::Communicator& comm, const Slabs& slabs, int distance,
                        std::ptrdiff_t pitch)
    : span(distance),
      pairs(pairs_with_lower_block_in(slabs.slab_of(comm.rank()), span, slabs.blocks().count())),
      leaving(leaving_block(slabs.slab_of(comm.rank()), span)),
      arriving(arriving_block(slabs.slab_of(comm.rank()), pairs, span)),
      stretch_out(comm, message(slabs, leaving, -span, Stretches::arrays * pitch)),
      stretch_in(comm, message(slabs, arriving, 0, Stretches::arrays * pitch)),
      ends_out(comm, message(slabs, arriving, 0, Stretches::arrays_of_ends * pitch)),
      ends_in(comm, message(slabs, leaving, -span, Stretches::arrays_of_ends * pitch)) {}

BlockTree::BlockTree(TimedLevel& level, const Slabs& slabs, int modes)
    : level_(level),
      modes_(modes),
      pitch_(pitch_for(modes_)),
      slab_(slabs.slab_of(level.comm().rank())),
      stretches_(make_unset_array<double>("stretches", pitch_ * Stretches::arrays * slab_.size())) {
  for (int span = 1; span < slabs.blocks().count(); span *= 2)
    rounds_.emplace_back(level.comm(), slabs, span, pitch_);
}

Stretches BlockTree::of_block(int block) const {
  return {stretches_.data() + pitch_ * Stretches::arrays * (block - slab_.begin), pitch_};
}

void BlockTree::solve() {
  for (Round& round : rounds_) join_pairs(round);
  if (slab_.contains(0)) {
    const Stretches all = of_block(0);
    for (int mode = 0; mode < modes_; ++mode)
      all.below()[mode] = all.above()[mode] = value_in_ring(all.stretch(mode));
  }
  std::for_each(rounds_.rbegin(), rounds_.rend(), [&](Round& round) { split_pairs(round); });
}

// Another rank's block stays in the message that brought it.
template <class Step>
void BlockTree::for_each_pair(const Round& round, const Step& step) {
  if (round.pairs.empty()) return;
  const auto take = [&](const Range& pairs, int) {
    for (int pair = pairs.begin; pair < pairs.end; ++pair) {
      const int upper_block = (2 * pair + 1) * round.span;
      const Stretches lower = of_block(upper_block - round.span);
      const Stretches upper = upper_block == round.arriving
                                  ? Stretches(round.stretch_in.data(), pitch_)
                                  : of_block(upper_block);
      const int modes = modes_;
      HALOLAB_INDEPENDENT
      for (int mode = 0; mode < modes; ++mode) step(lower, upper, mode);
    }
  };
  const int threads = threads_for(round.pairs.size(), pitch_ * round.pairs.size());
  level_.compute(Work::join, [&] {
    share_among_threads("halolab::direct::pairs", round.pairs, threads, take);
  });
}

void BlockTree::pass_on(PeerMessages& outgoing, PeerMessages& incoming) {
  if (outgoing.empty() && incoming.empty()) return;
  level_.timed(Work::gather, [&] { send_and_receive(outgoing, incoming); });
}

void BlockTree::join_pairs(Round& round) {
  if (round.leaving) {
    std::copy_n(of_block(*round.leaving).data(), Stretches::arrays * pitch_,
                round.stretch_out.data());
  }
  pass_on(round.stretch_out, round.stretch_in);
  for_each_pair(round, [](const Stretches& lower, const Stretches& upper, int mode) {
    const auto [whole, inner] = joint_of(lower.stretch(mode), upper.stretch(mode));
    lower.set(mode, whole);
    upper.set(mode, inner);
  });
}

void BlockTree::split_pairs(Round& round) {
  for_each_pair(round, [](const Stretches& lower, const Stretches& upper, int mode) {
    const double above = lower.above()[mode];
    const double middle = upper.inner(mode).value(lower.below()[mode], above);
    lower.above()[mode] = upper.below()[mode] = middle;
    upper.above()[mode] = above;
  });
  const std::ptrdiff_t ends = Stretches::arrays_of_ends * pitch_;
  if (round.arriving)
    std::copy_n(Stretches(round.stretch_in.data(), pitch_).below(), ends, round.ends_out.data());
  pass_on(round.ends_out, round.ends_in);
  if (round.leaving) std::copy_n(round.ends_in.data(), ends, of_block(*round.leaving).below());
}

}  // namespace halolab::direct
