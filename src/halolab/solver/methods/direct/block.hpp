#pragma once

#include <vector>

#include "halolab/exchange/transpose.hpp"
#include "halolab/field/array.hpp"
#include "halolab/solver/methods/direct/ladder.hpp"
#include "halolab/solver/methods/direct/line_transform.hpp"
#include "halolab/solver/operator/separable.hpp"

namespace halolab::direct {

using Pieces = std::vector<Transpose::Piece>;

// One thread's work on blocks of lines, each of which stays in the cache meanwhile.
class BlockSolver {
 public:
  // The modes whose elimination runs side by side.
  static constexpr int modes_a_strip = 128;

  // It refers to both.
  BlockSolver(const SeparableOperator& op, const LineTransform& transform);

  // Turns the source's lines into modes, and eliminates all but the last line.
  void reduce(const Range& lines, const Pieces& source, const Pieces& modes,
              const Stretches& stretches);
  // From the values at the ends, turns those modes into the answer.
  void expand(const Range& lines, const Stretches& stretches, const Pieces& modes);

 private:
  // A line's node in each mode's ladder. A wall counts as a sink.
  struct Node {
    double link_below;
    double sink;
    double within;
  };
  Node node_of(int line) const;

  // The block as whole lines: (n, line) is the n-th value of a line. Rows that lie in one piece are
  // used where they are, and all else goes through a buffer.
  bool is_in_place(const Pieces& pieces) const;
  Cells lines_for(const Range& lines, const Pieces& pieces) const;
  void load(const Pieces& pieces, Cells lines) const;
  void store(Cells lines, const Pieces& pieces) const;

  void eliminate(const Range& lines, const Range& strip, Cells modes,
                 const Stretches& stretches) const;
  void substitute(const Range& lines, const Range& strip, const Stretches& stretches,
                  Cells modes) const;

  const SeparableOperator& op_;
  const LineTransform& transform_;
  LineTransform::Scratch scratch_;
  HostArray<double> buffer_;
};

}  // namespace halolab::direct
