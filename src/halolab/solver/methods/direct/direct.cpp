// A direct solve, in two passes over memory. The first turns each block of lines into modes, and
// reduces it to its ends. A tree then finds the values at all ends, from which the second pass
// fills in each block and turns it back into cells.
#include "halolab/solver/methods/direct/direct.hpp"

#include "halolab/field/bands.hpp"
#include "halolab/field/statistics.hpp"
#include "halolab/solver/methods/direct/block.hpp"
#include "halolab/solver/methods/direct/block_tree.hpp"
#include "halolab/solver/methods/direct/response.hpp"

namespace halolab::direct {
namespace {

void add_to(const Field& u, const Field& correction) {
  const Cells sum = u.cells();
  const Cells term = correction.cells();
  store_terms(
      u.tile(), KOKKOS_LAMBDA(int i, int j) { return sum(i, j) + term(i, j); }, sum);
}

// An iteration solves for the residual. So the first is exact but for rounding, and any others
// remove that.
class DirectSolve final : public Iteration {
 public:
  explicit DirectSolve(const MethodContext& context)
      : Iteration(context.level, context.system),
        pockets_(context.pockets),
        op_(*context.separable),
        transform_(LineTransform::make(op_.line_length, op_.lower_end, op_.upper_end)),
        slabs_(level_.tiles(), op_.along),
        slab_(slabs_.slab_of(level_.comm().rank())),
        transpose_(level_.comm(), slabs_),
        tree_(level_, slabs_, op_.line_length),
        response_(largest_response(level_, slabs_, op_)) {
    const int threads = threads_for(slab_.size(), slabs_.cells_of(slab_).cells());
    while (std::ssize(solvers_) < threads) solvers_.emplace_back(op_, *transform_);
  }

  IterationLimits limits() const override {
    return {.max_iterations = 100, .pause_every = 1, .must_fall_to = 0.5, .patience = 5};
  }
  void reset() override {}
  double response_to_largest() const override { return response_; }

  // Beside a weak reaction, even a residual that is all rounding can be too large for the bound.
  bool can_estimate_error() const override { return true; }
  double largest_correction(double) override {
    const Field& correction = system_.spare;
    store_residual(level_, system_, correction);
    pockets_.balance(correction);
    solve(correction, correction);
    pockets_.centre(correction);
    return max_magnitude(level_.comm(), correction);
  }

  void advance(std::int64_t done, int count) override {
    for (std::int64_t iteration = done; iteration < done + count; ++iteration) {
      if (std::exchange(system_.u_is_zero, false)) {
        solve(system_.b, system_.u);
        continue;
      }
      const Field& correction = system_.spare;
      // Correcting a guess that was far off leaves a singular problem's u with a large mean, beside
      // which it has no room for its last digits.
      if (iteration > 0) level_.timed(Work::vectors, [&] { pockets_.centre(system_.u); });
      store_residual(level_, system_, correction);
      // What rounding leaves of a singular problem's mean would all gather in one line.
      if (iteration > 0) level_.timed(Work::vectors, [&] { pockets_.balance(correction); });
      solve(correction, correction);
      level_.compute(Work::vectors, [&] { add_to(system_.u, correction); });
    }
  }

 private:
  // The two may be one field. A GPU's source comes to the host, and is solved there in place.
  void solve(const Field& source, const Field& answer) {
    const HostField b = to_host(source);
    const HostField u = on_host ? to_host(answer) : b;
    move_cells([&] { transpose_.to_slabs(b.cells()); });
    for_each_block(Work::forward, [&](BlockSolver& solver, int block) {
      solver.reduce(slabs_.blocks().lines_of(block), cells_of(block, b.cells()),
                    cells_of(block, u.cells()), tree_.of_block(block));
    });
    tree_.solve();
    for_each_block(Work::backward, [&](BlockSolver& solver, int block) {
      solver.expand(slabs_.blocks().lines_of(block), tree_.of_block(block),
                    cells_of(block, u.cells()));
    });
    move_cells([&] { transpose_.to_tiles(u.cells()); });
    if constexpr (!on_host) {
      Kokkos::deep_copy(answer.view(), u.view());
      zero_around_tile(answer);
    }
  }

  BlockCells cells_of(int block, Cells field) const {
    return {transpose_.pieces_of(block, field), transpose_.pieces_of(block + 1, field)};
  }

  template <class Move>
  void move_cells(const Move& move) {
    if (transpose_.moves_cells()) level_.timed(Work::transpose, move);
  }

  template <class Step>
  void for_each_block(Work work, const Step& step) {
    level_.compute(work, [&] {
      share_among_threads("halolab::direct::blocks", slab_, static_cast<int>(solvers_.size()),
                          [&](const Range& blocks, int thread) {
                            for (int block = blocks.begin; block < blocks.end; ++block)
                              step(solvers_[thread], block);
                          });
    });
  }

  Pockets& pockets_;
  const SeparableOperator& op_;
  std::unique_ptr<LineTransform> transform_;
  Slabs slabs_;
  Range slab_;
  Transpose transpose_;
  BlockTree tree_;
  double response_;
  std::vector<BlockSolver> solvers_;  // one for each thread
};

}  // namespace

std::unique_ptr<Iteration> make_direct_solve(const MethodContext& context) {
  return std::make_unique<DirectSolve>(context);
}

}  // namespace halolab::direct
