#include "halolab/solver/methods/direct/block.hpp"

#include <algorithm>
#include <array>

#include "halolab/field/for_each_cell.hpp"

namespace halolab::direct {
namespace {

template <class Visit>
void for_each_strip(int modes, const Visit& visit) {
  for (int first = 0; first < modes; first += BlockSolver::modes_a_strip)
    visit(Range{first, std::min(first + BlockSolver::modes_a_strip, modes)});
}

}  // namespace

BlockSolver::BlockSolver(const SeparableOperator& op, const LineTransform& transform)
    : op_(op),
      transform_(transform),
      arrays_(op.line_length),
      buffer_(make_unset_array<double>(
          "lines", pitch_for(op.line_length) * std::min(op.lines, LineBlocks::most_lines))) {}

bool BlockSolver::is_in_place(const Pieces& pieces) const {
  return op_.along == Along::x && pieces.size() == 1;
}

Cells BlockSolver::lines_for(const Range& lines, const Pieces& pieces) const {
  if (is_in_place(pieces)) return pieces.front().cells;
  const std::ptrdiff_t pitch = pitch_for(op_.line_length);
  return {buffer_.data(), pitch, -lines.begin * pitch};
}

void BlockSolver::load(const Pieces& pieces, Cells lines) const {
  if (!is_in_place(pieces)) copy_to_lines(pieces, op_.along, lines);
}

void BlockSolver::store(Cells lines, const Pieces& pieces) const {
  if (!is_in_place(pieces)) copy_to_pieces(lines, op_.along, pieces);
}

void BlockSolver::reduce(const Range& lines, const BlockCells& source, const BlockCells& modes,
                         const Stretches& stretches) {
  const Cells from = lines_for(lines, source.own);
  const Cells to = lines_for(lines, modes.own);
  load(source.own, from);
  for (int line = lines.begin; line < lines.end; ++line)
    transform_.to_modes(&from(0, line), &to(0, line), arrays_);
  std::array ahead{Prefetcher(source.next), Prefetcher(modes.next)};
  for_each_strip(op_.line_length,
                 [&](const Range& strip) { eliminate(lines, strip, to, stretches, ahead); });
  store(to, modes.own);
}

void BlockSolver::expand(const Range& lines, const Stretches& stretches, const BlockCells& modes) {
  const Cells values = lines_for(lines, modes.own);
  load(modes.own, values);
  Prefetcher ahead(modes.next);
  for_each_strip(op_.line_length,
                 [&](const Range& strip) { substitute(lines, strip, stretches, values, ahead); });
  for (int line = lines.begin; line < lines.end; ++line)
    transform_.to_cells(&values(0, line), &values(0, line), arrays_);
  store(values, modes.own);
}

void BlockSolver::eliminate(const Range& lines, const Range& strip, Cells modes,
                            const Stretches& stretches, std::array<Prefetcher, 2>& ahead) const {
  const double* const eigenvalue = transform_.eigenvalues().data();
  const Stretches so_far = stretches;
  const SeparableOperator::Ties first = op_.ties_of(lines.begin);
  HALOLAB_INDEPENDENT
  for (int mode = strip.begin; mode < strip.end; ++mode)
    so_far.set(mode, step_to(first, eigenvalue[mode], modes(mode, lines.begin)));
  for (int line = lines.begin + 1; line < lines.end; ++line) {
    const SeparableOperator::Ties ties = op_.ties_of(line);
    for (Prefetcher& each : ahead) each.fetch(strip.size());
    HALOLAB_INDEPENDENT
    for (int mode = strip.begin; mode < strip.end; ++mode) {
      const Stretch step = step_to(ties, eigenvalue[mode], modes(mode, line));
      so_far.set(mode, joint_of(so_far.stretch(mode), step).whole);
    }
  }
}

// Thomas's algorithm between two known ends. It keeps no pivots from the first pass, and builds
// each from its excess over the link above, so that nothing cancels.
void BlockSolver::substitute(const Range& lines, const Range& strip, const Stretches& stretches,
                             Cells modes, Prefetcher& ahead) const {
  using Strip = std::array<double, modes_a_strip>;
  const double* const eigenvalue = transform_.eigenvalues().data() + strip.begin;
  const int width = strip.size();
  const int last = lines.end - 1;
  alignas(64) std::array<Strip, LineBlocks::most_lines> of_above;
  alignas(64) Strip not_of_above;
  not_of_above.fill(1.0);
  const double* before = stretches.below() + strip.begin;
  for (int line = lines.begin; line < last; ++line) {
    const auto [link_below, sink, within] = op_.ties_of(line);
    const double link_above = op_.between[line + 1];
    ahead.fetch(width);
    double* const value = &modes(strip.begin, line);
    Strip& share = of_above[line - lines.begin];
    HALOLAB_INDEPENDENT
    for (int n = 0; n < width; ++n) {
      const double excess =
          multiply_add(link_below, not_of_above[n], multiply_add(within, eigenvalue[n], sink));
      const double resistance = 1 / (excess + link_above);
      not_of_above[n] = excess * resistance;
      share[n] = link_above * resistance;
      value[n] = multiply_add(link_below, before[n], value[n]) * resistance;
    }
    before = value;
  }
  std::copy_n(stretches.above() + strip.begin, width, &modes(strip.begin, last));
  for (int line = last - 1; line >= lines.begin; --line) {
    double* const value = &modes(strip.begin, line);
    const double* const after = &modes(strip.begin, line + 1);
    const Strip& share = of_above[line - lines.begin];
    HALOLAB_INDEPENDENT
    for (int n = 0; n < width; ++n) value[n] = multiply_add(share[n], after[n], value[n]);
  }
}

}  // namespace halolab::direct
