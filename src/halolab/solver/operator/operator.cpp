#include "halolab/solver/operator/operator.hpp"

namespace halolab {

Operator::Operator(const Geometry& geometry, const Box& tile, int halo, const Medium& medium)
    : medium_(medium) {
  const double k = medium.k;
  const LevelAxis& x = geometry.x;
  const LevelAxis& y = geometry.y;
  const Box reach = tile.grown(halo + 1);
  tables_ = {Table(reach.x, [&](int face) { return x.coupling(face, k); }),
             Table(reach.y, [&](int face) { return y.coupling(face, k); }),
             Table(reach.x, [&](int cell) { return x.width_of(cell); }),
             Table(reach.y, [&](int cell) { return y.width_of(cell); }),
             Table(reach.x, [&](int cell) { return medium.c * x.width_of(cell); })};
  const double across_x = x.coupling(1, k) * y.width;
  const double across_y = y.coupling(1, k) * x.width;
  stencils_ = TabulatedStencils{
      .coupling_x = tables_[0].line(),
      .coupling_y = tables_[1].line(),
      .width = tables_[2].line(),
      .height = tables_[3].line(),
      .sink_x = tables_[4].line(),
      .sink_y = tables_[3].line(),
      .c = medium.c,
      .regular = {x.regular(), y.regular()},
      .typical = {across_x, across_x, across_y, across_y, medium.c * x.width * y.width},
      .typical_coupling_x = x.coupling(1, k),
      .typical_width = x.width};
}

Operator::Operator(const SeparableOperator& separable, const Box& tile) {
  const Range cells = component(tile, separable.along);
  const Range lines = component(tile, across(separable.along));
  const auto with_end = [](const Range& range) { return Range{range.begin, range.end + 1}; };
  tables_ = {Table(with_end(cells), [&](int face) { return separable.share_of_face(face); }),
             Table(with_end(lines), [&](int face) { return separable.between[face]; }),
             Table(cells, [](int) { return 1.0; }),
             Table(lines, [&](int line) { return separable.within[line]; }),
             Table(lines, [&](int line) { return separable.sink[line]; })};
  const auto& [shares, between, ones, within, sinks] = tables_;
  stencils_ = separable.along == Along::x
                  ? TabulatedStencils{shares.line(), between.line(), ones.line(),
                                      within.line(), ones.line(),    sinks.line()}
                  : TabulatedStencils{between.line(), shares.line(), within.line(),
                                      ones.line(),    sinks.line(),  ones.line()};
}

Operator Operator::with_colours_apart(const Box& tile) const {
  if (std::holds_alternative<SplitStencils>(stencils_)) return *this;
  const CellOrder order(tile, SplitStencils::rings);
  Operator result;
  result.couplings_.sink = couplings_.sink;
  auto& [west, south] = result.split_couplings_;
  west = halolab::with_colours_apart(order, couplings_.west);
  south = halolab::with_colours_apart(order, couplings_.south);
  result.stencils_ = SplitStencils{order, {west.data(), south.data()}, couplings_.stencils().sink};
  return result;
}

}  // namespace halolab
