#pragma once

#include <array>
#include <span>
#include <vector>

#include "halolab/mesh/box.hpp"
#include "halolab/mesh/side.hpp"
#include "halolab/solver/operator/stencil.hpp"

namespace halolab::aggregation {

// A link as it is the same on any rank: by the step to the far unknown's cell, and its number
// there.
struct Link {
  Offset step;
  int member;
  double coupling;
};

// A coarse unknown as the sum of its children: a row of the Galerkin product with a prolongation
// that is constant over each aggregate.
struct Aggregate {
  static constexpr std::array<Offset, 4> steps{{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};

  double sink = 0.0;
  std::array<double, 4> to_first_unknowns{};  // of the cells at those steps: most links are such
  std::vector<Link> other_links;

  template <class Visit>
  void for_each_link(const Visit& visit) const {
    for (std::size_t n = 0; n < steps.size(); ++n) {
      if (to_first_unknowns[n] > 0) visit(Link{steps[n], 0, to_first_unknowns[n]});
    }
    for (const Link& link : other_links) visit(link);
  }

  [[gnu::always_inline]] void add(const Link& link) {
    const auto [x, y] = link.step;
    if (link.member != 0 || x * x + y * y != 1) return add_other(link);
    to_first_unknowns[x != 0 ? (x + 1) / 2 : 2 + (y + 1) / 2] += link.coupling;
  }

 private:
  void add_other(const Link& link) {
    if (link.coupling == 0) return;
    for (Link& known : other_links) {
      const bool same =
          known.member == link.member && known.step.x == link.step.x && known.step.y == link.step.y;
      if (same) return void(known.coupling += link.coupling);
    }
    other_links.push_back(link);
  }
};

// The aggregates of one block. One of these serves a thread for many blocks.
class Aggregates {
 public:
  void start(int count) {
    count_ = count;
    if (std::ssize(all_) < count) all_.resize(count);
    for (Aggregate& each : std::span(all_.data(), count)) {
      each.sink = 0.0;
      each.to_first_unknowns = {};
      each.other_links.clear();
    }
  }

  // For a block with one aggregate, whose links all lead to first unknowns.
  void set_only(const Stencil& a) {
    all_[0].sink = a.sink;
    all_[0].to_first_unknowns = {a.west, a.east, a.south, a.north};
  }

  void add_sink(int member, double sink) { all_[member].sink += sink; }

  [[gnu::always_inline]] void add_link(int member, const Link& link) {
    if (link.step.x != 0 || link.step.y != 0 || link.member != member) all_[member].add(link);
  }

  std::span<const Aggregate> all() const { return {all_.data(), static_cast<std::size_t>(count_)}; }

 private:
  std::vector<Aggregate> all_;
  int count_ = 0;
};

}  // namespace halolab::aggregation
