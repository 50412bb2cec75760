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

// Calls `copy(in_piece, in_lines)` for each cell. A column is taken a cache line at a time, while
// the next rows are on their way.
template <class Copy>
void for_each_value(const Transpose::Piece& piece, Along along, Cells lines, const Copy& copy) {
  const auto& [box, cells] = piece;
  if (along == Along::x) {
    for (int j = box.y.begin; j < box.y.end; ++j) {
      HALOLAB_INDEPENDENT
      for (int i = box.x.begin; i < box.x.end; ++i) copy(cells(i, j), lines(i, j));
    }
    return;
  }
  constexpr int cache_line = 8;
  for (int first = box.y.begin; first < box.y.end; first += cache_line) {
    const Range rows = box.y.within({first, first + cache_line});
    const Range ahead = box.y.within({first + 2 * cache_line, first + 3 * cache_line});
    for (int j = ahead.begin; j < ahead.end; ++j) {
      for (int i = box.x.begin; i < box.x.end; i += cache_line) __builtin_prefetch(&cells(i, j));
    }
    for (int i = box.x.begin; i < box.x.end; ++i) {
      for (int j = rows.begin; j < rows.end; ++j) copy(cells(i, j), lines(j, i));
    }
  }
}

}  // namespace

BlockSolver::BlockSolver(const SeparableOperator& op, const LineTransform& transform)
    : op_(op),
      transform_(transform),
      scratch_(op.line_length),
      buffer_(make_unset_array<double>(
          "lines", pitch_for(op.line_length) * std::min(op.lines(), LineBlocks::most_lines))) {}

BlockSolver::Node BlockSolver::node_of(int line) const {
  Node node{op_.between[line], op_.sink[line], op_.within[line]};
  if (op_.is_ring) return node;
  if (line == 0) node.sink += std::exchange(node.link_below, 0.0);
  if (line == op_.lines() - 1) node.sink += op_.between.back();
  return node;
}

bool BlockSolver::is_in_place(const Pieces& pieces) const {
  return op_.along == Along::x && pieces.size() == 1;
}

Cells BlockSolver::lines_for(const Range& lines, const Pieces& pieces) const {
  if (is_in_place(pieces)) return pieces.front().cells;
  const std::ptrdiff_t pitch = pitch_for(op_.line_length);
  return {buffer_.data(), pitch, -lines.begin * pitch};
}

void BlockSolver::load(const Pieces& pieces, Cells lines) const {
  if (is_in_place(pieces)) return;
  for (const Transpose::Piece& piece : pieces)
    for_each_value(piece, op_.along, lines, [](double from, double& to) { to = from; });
}

void BlockSolver::store(Cells lines, const Pieces& pieces) const {
  if (is_in_place(pieces)) return;
  for (const Transpose::Piece& piece : pieces)
    for_each_value(piece, op_.along, lines, [](double& to, double from) { to = from; });
}

void BlockSolver::reduce(const Range& lines, const Pieces& source, const Pieces& modes,
                         const Stretches& stretches) {
  const Cells from = lines_for(lines, source);
  const Cells to = lines_for(lines, modes);
  load(source, from);
  for (int line = lines.begin; line < lines.end; ++line)
    transform_.to_modes(&from(0, line), &to(0, line), scratch_);
  for_each_strip(op_.line_length,
                 [&](const Range& strip) { eliminate(lines, strip, to, stretches); });
  store(to, modes);
}

void BlockSolver::expand(const Range& lines, const Stretches& stretches, const Pieces& modes) {
  const Cells values = lines_for(lines, modes);
  load(modes, values);
  for_each_strip(op_.line_length,
                 [&](const Range& strip) { substitute(lines, strip, stretches, values); });
  for (int line = lines.begin; line < lines.end; ++line)
    transform_.to_cells(&values(0, line), &values(0, line), scratch_);
  store(values, modes);
}

void BlockSolver::eliminate(const Range& lines, const Range& strip, Cells modes,
                            const Stretches& stretches) const {
  const double* const eigenvalue = transform_.eigenvalues().data();
  const Stretches so_far = stretches;
  const auto step_to = [&](const Node& node, int line, int mode) {
    return Stretch{node.link_below, 0.0, multiply_add(node.within, eigenvalue[mode], node.sink),
                   0.0, modes(mode, line)};
  };
  const Node first = node_of(lines.begin);
  HALOLAB_INDEPENDENT
  for (int mode = strip.begin; mode < strip.end; ++mode)
    so_far.set(mode, step_to(first, lines.begin, mode));
  for (int line = lines.begin + 1; line < lines.end; ++line) {
    const Node node = node_of(line);
    HALOLAB_INDEPENDENT
    for (int mode = strip.begin; mode < strip.end; ++mode)
      so_far.set(mode, joint_of(so_far.stretch(mode), step_to(node, line, mode)).whole);
  }
}

// Thomas's algorithm between two known ends. It finds its pivots again, which is faster than
// fetching them, and builds each from its excess over the link above, so that nothing cancels.
void BlockSolver::substitute(const Range& lines, const Range& strip, const Stretches& stretches,
                             Cells modes) const {
  using Strip = std::array<double, modes_a_strip>;
  const double* const eigenvalue = transform_.eigenvalues().data() + strip.begin;
  const int width = strip.size();
  const int last = lines.end - 1;
  alignas(64) std::array<Strip, LineBlocks::most_lines> of_above;
  alignas(64) Strip not_of_above;
  not_of_above.fill(1.0);
  const double* before = stretches.below() + strip.begin;
  for (int line = lines.begin; line < last; ++line) {
    const auto [link_below, sink, within] = node_of(line);
    const double link_above = op_.between[line + 1];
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
