#pragma once

#include <cstddef>

#include "halolab/solver/operator/separable.hpp"
#include "halolab/solver/operator/stencil.hpp"

// One mode's equations form a ladder of conductances: a node for each line, with a link to the next
// and a sink to zero. Eliminating a node only adds and multiplies positive numbers, so a sink keeps
// its digits beside links that are far stronger, and a sink of 0 stays 0.
namespace halolab::direct {

// A stretch of the ladder, as the nodes at its two ends see it.
struct Stretch {
  double link;
  double sink_below;
  double sink_above;
  double source_below;
  double source_above;
};

// From the line before to this one, for a mode with this eigenvalue and this source.
inline Stretch step_to(const SeparableOperator::Ties& line, double eigenvalue, double source) {
  return {line.link_below, 0.0, multiply_add(line.within, eigenvalue, line.sink), 0.0, source};
}

// The value of an eliminated node, from those at the ends.
struct InnerNode {
  double offset;
  double of_below;
  double of_above;

  double value(double below, double above) const {
    return multiply_add(of_above, above, multiply_add(of_below, below, offset));
  }
};

struct Joint {
  Stretch whole;
  InnerNode inner;
};

// Eliminates the node that two stretches share.
inline Joint joint_of(const Stretch& lower, const Stretch& upper) {
  const double sink = lower.sink_above + upper.sink_below;
  const double source = lower.source_above + upper.source_below;
  const double resistance = 1 / (lower.link + upper.link + sink);
  const double down = lower.link * resistance;
  const double up = upper.link * resistance;
  return {{.link = lower.link * up,
           .sink_below = multiply_add(down, sink, lower.sink_below),
           .sink_above = multiply_add(up, sink, upper.sink_above),
           .source_below = multiply_add(down, source, lower.source_below),
           .source_above = multiply_add(up, source, upper.source_above)},
          {source * resistance, down, up}};
}

// The value at the ends, once they are joined into one node. Without a sink any value will do.
inline double value_in_ring(const Stretch& all) {
  const double sink = all.sink_below + all.sink_above;
  return sink > 0 ? (all.source_below + all.source_above) / sink : 0.0;
}

// A stretch for every mode, in five arrays that lie end to end. Once a stretch has been joined to
// the one below, three of them hold the inner node, and the other two can take the ends' values.
class Stretches {
 public:
  static constexpr int arrays = 5;
  static constexpr int arrays_of_ends = 2;

  Stretches(double* data, std::ptrdiff_t pitch) : data_(data), pitch_(pitch) {}

  double* data() const { return data_; }
  Stretch stretch(int mode) const {
    return {array(0)[mode], array(1)[mode], array(2)[mode], array(3)[mode], array(4)[mode]};
  }
  void set(int mode, const Stretch& stretch) const {
    array(0)[mode] = stretch.link;
    array(1)[mode] = stretch.sink_below;
    array(2)[mode] = stretch.sink_above;
    array(3)[mode] = stretch.source_below;
    array(4)[mode] = stretch.source_above;
  }

  InnerNode inner(int mode) const { return {array(0)[mode], array(1)[mode], array(2)[mode]}; }
  void set(int mode, const InnerNode& inner) const {
    array(0)[mode] = inner.offset;
    array(1)[mode] = inner.of_below;
    array(2)[mode] = inner.of_above;
  }
  double* below() const { return array(3); }
  double* above() const { return array(4); }

 private:
  double* array(int n) const { return data_ + n * pitch_; }

  double* data_;
  std::ptrdiff_t pitch_;
};

// Of arrays with so many values. An odd number of cache lines spreads them over the cache's sets.
constexpr std::ptrdiff_t pitch_for(int values) {
  return ((values + 7) / 8 | 1) * std::ptrdiff_t{8};
}

}  // namespace halolab::direct
