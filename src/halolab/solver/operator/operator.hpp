#pragma once

#include <array>
#include <variant>

#include "halolab/field/field.hpp"
#include "halolab/field/table.hpp"
#include "halolab/solver/operator/geometry.hpp"
#include "halolab/solver/operator/separable.hpp"
#include "halolab/solver/operator/split_stencils.hpp"
#include "halolab/solver/operator/stencil.hpp"

// The matrix of one level, as couplings through faces and a sink in each cell. Its rows are
// integrals over cells, which keeps it symmetric on every level and makes restriction a plain sum.
namespace halolab {

// What is the same in every cell: -k div grad u + c u.
struct Medium {
  double k = 1.0;
  double c = 0.0;
};

// Stencils that are products of tables along x and along y.
struct TabulatedStencils {
  Line coupling_x;
  Line coupling_y;
  Line width;
  Line height;
  Line sink_x;
  Line sink_y;
  // The fused kernels take shortcuts with these, and so need a uniform operator.
  double c = 0.0;
  Box regular{};      // where all stencils equal...
  Stencil typical{};  // ...this one
  double typical_coupling_x = 0.0;
  double typical_width = 0.0;

  KOKKOS_FORCEINLINE_FUNCTION Stencil operator()(int i, int j) const {
    return {coupling_x(i) * height(j), coupling_x(i + 1) * height(j), coupling_y(j) * width(i),
            coupling_y(j + 1) * width(i), sink_x(i) * sink_y(j)};
  }
};

// A field of couplings for each cell's west face, one for its south face, and one of sinks.
struct VaryingStencils {
  Cells west;
  Cells south;
  Cells sink;

  KOKKOS_FORCEINLINE_FUNCTION Stencil operator()(int i, int j) const {
    return {west(i, j), west(i + 1, j), south(i, j), south(i, j + 1), sink(i, j)};
  }
};

// The fields behind them, each from make_coupling_field().
struct Couplings {
  Field west;
  Field south;
  Field sink;  // or one row, which then stands for all and costs no memory traffic

  VaryingStencils stencils() const {
    // nvcc 12.8 crashes if this is a conditional expression.
    if (sink.storage() == west.storage()) return {west.cells(), south.cells(), sink.cells()};
    return {west.cells(), south.cells(), {sink.data(), 0, -sink.storage().x.begin}};
  }
};

// Room for the lower faces of a tile and its halo, and for the upper faces just beyond them.
inline Field make_coupling_field(const Box& tile, int halo) {
  return make_unset_field("coupling", tile, halo + 1);
}

// Owns what the stencils of a tile and its halo point to.
class Operator {
 public:
  Operator() = default;
  Operator(const Geometry& geometry, const Box& tile, int halo, const Medium& medium);
  Operator(const SeparableOperator& separable, const Box& tile);
  explicit Operator(const Couplings& couplings)
      : stencils_(couplings.stencils()), couplings_(couplings) {}

  // The same couplings as SplitStencils. It must have fields of them.
  Operator with_colours_apart(const Box& tile) const;

  // Calls `use` with this operator's kind of stencils.
  template <class Use>
  auto visit(const Use& use) const {
    return std::visit(use, stencils_);
  }
  // The same for the relaxation kernels, whose operators never have their colours apart.
  template <class Use>
  auto visit_in_rows(const Use& use) const {
    const auto* const varying = std::get_if<VaryingStencils>(&stencils_);
    return varying != nullptr ? use(*varying) : use(tables());
  }
  const Medium& medium() const { return medium_; }  // if it is uniform, like the next
  const TabulatedStencils& tables() const { return std::get<TabulatedStencils>(stencils_); }
  // If it has fields of them. With the colours apart, it has only the sinks so.
  const Couplings& couplings() const { return couplings_; }
  const SplitStencils& split() const { return std::get<SplitStencils>(stencils_); }
  const std::array<DeviceArray<double>, 2>& split_couplings() const { return split_couplings_; }

 private:
  std::variant<TabulatedStencils, VaryingStencils, SplitStencils> stencils_;
  Medium medium_;
  std::array<Table, 5> tables_;
  Couplings couplings_;
  std::array<DeviceArray<double>, 2> split_couplings_;
};

}  // namespace halolab
