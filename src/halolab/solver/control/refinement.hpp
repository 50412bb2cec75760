#pragma once

#include "halolab/solver/assembly/reaction.hpp"
#include "halolab/solver/assembly/walls.hpp"
#include "halolab/solver/model/state.hpp"
#include "halolab/solver/null_space/pockets.hpp"

namespace halolab {

// Iterative refinement, for problems that one double a cell cannot resolve. What a method has found
// is put aside as a base, and the system becomes that of a correction: b is the residual of the
// base, and the system's u is what the base still lacks. Methods need not know.
class Refinement {
 public:
  // Bounds on what rounding has added to b for good, as integrals.
  struct Losses {
    double in_cells = 0.0;
    double at_walls = 0.0;  // which leaves again through the same wall, and so hardly moves u
  };

  // The base takes no memory until it is used, except on a GPU.
  Refinement(Level& level, System& system, const Walls& walls, const Reaction& reaction,
             Pockets& pockets);

  void reset();
  int steps() const { return steps_; }
  bool active() const { return steps_ > 0; }
  const Losses& losses() const { return losses_; }

  // Until the first step, the base can hold the digits that b loses while it is made, for that step
  // to take back. Gives zeros to add them to, or cells without data.
  Cells room_for_leftovers(bool wanted);
  bool has_leftovers() const { return leftovers_.data != nullptr; }

  // Collective. Moves all that fits of the system's u into the base. Their sum does not change.
  void step();

  // Only while it is active. Its halo is filled.
  const Field& base() const { return base_; }
  Iterate iterate() const {
    return active() ? Iterate{base_.cells(), system_.u.cells()} : Iterate{system_.u.cells()};
  }
  // Collective. The iterate rounded to one field, and without a mean in any pocket.
  void store_answer(const Field& result) const;

  void save(SolverState& state) const;
  // Collective. After b has been made from f, which this may replace.
  void restore(const SolverState& state);

 private:
  Level& level_;
  System& system_;
  const Walls& walls_;
  const Reaction& reaction_;
  Pockets& pockets_;
  Field base_;
  Cells leftovers_;
  int steps_ = 0;
  Losses losses_;
};

}  // namespace halolab
