#pragma once

#include <array>

#include "halolab/field/array.hpp"
#include "halolab/solver/methods/direct/ladder.hpp"
#include "halolab/solver/methods/direct/line_transform.hpp"
#include "halolab/solver/methods/direct/pieces.hpp"
#include "halolab/solver/operator/separable.hpp"

namespace halolab::direct {

// Where a block's cells lie, and those of the next, if there is one.
struct BlockCells {
  Pieces own;
  Pieces next;
};

// One thread's work on blocks of lines, each of which stays in the cache meanwhile.
class BlockSolver {
 public:
  // The modes whose elimination runs side by side.
  static constexpr int modes_a_strip = 64;

  // The operator and the transform must outlive it.
  BlockSolver(const SeparableOperator& op, const LineTransform& transform);

  // Turns the source's lines into modes, and eliminates all but the last line.
  void reduce(const Range& lines, const BlockCells& source, const BlockCells& modes,
              const Stretches& stretches);
  // From the values at the ends, turns those modes into the answer.
  void expand(const Range& lines, const Stretches& stretches, const BlockCells& modes);

 private:
  // The block as whole lines: (n, line) is the n-th value of a line. Rows that lie in one piece are
  // used where they are, and all else goes through a buffer.
  bool is_in_place(const Pieces& pieces) const;
  Cells lines_for(const Range& lines, const Pieces& pieces) const;
  void load(const Pieces& pieces, Cells lines) const;
  void store(Cells lines, const Pieces& pieces) const;

  void eliminate(const Range& lines, const Range& strip, Cells modes, const Stretches& stretches,
                 std::array<Prefetcher, 2>& ahead) const;
  void substitute(const Range& lines, const Range& strip, const Stretches& stretches, Cells modes,
                  Prefetcher& ahead) const;

  const SeparableOperator& op_;
  const LineTransform& transform_;
  FourierArrays arrays_;
  HostArray<double> buffer_;
};

}  // namespace halolab::direct
