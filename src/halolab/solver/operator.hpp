#pragma once

#include <array>
#include <variant>

#include "halolab/field/field.hpp"
#include "halolab/field/table.hpp"
#include "halolab/solver/geometry.hpp"
#include "halolab/solver/stencil.hpp"

// -div(k grad u) on one level, integrated over each cell. That form is symmetric on every level,
// and makes restriction a plain sum.
namespace halolab {

// A constant k: stencils are products of tables along x and along y.
struct UniformStencils {
  Line coupling_x;
  Line coupling_y;
  Line width;
  Line height;
  Box regular;      // where all stencils equal...
  Stencil typical;  // ...this one
  double typical_coupling_x;
  double typical_width;

  KOKKOS_FORCEINLINE_FUNCTION Stencil operator()(int i, int j) const {
    return {coupling_x(i) * height(j), coupling_x(i + 1) * height(j), coupling_y(j) * width(i),
            coupling_y(j + 1) * width(i)};
  }
};

// A varying k: a field of couplings for each cell's west face, and one for its south face.
struct VaryingStencils {
  Cells west;
  Cells south;

  KOKKOS_FORCEINLINE_FUNCTION Stencil operator()(int i, int j) const {
    return {west(i, j), west(i + 1, j), south(i, j), south(i, j + 1)};
  }
};

// Owns what the stencils of a tile and its halo point to.
class Operator {
 public:
  Operator() = default;
  Operator(const Geometry& geometry, const Box& tile, int halo, double k);
  Operator(const Field& west, const Field& south);

  // Calls `use` with this operator's kind of stencils.
  template <class Use>
  auto visit(const Use& use) const {
    return std::visit(use, stencils_);
  }
  const VaryingStencils* varying() const { return std::get_if<VaryingStencils>(&stencils_); }

 private:
  std::variant<UniformStencils, VaryingStencils> stencils_;
  std::array<Table, 4> tables_;
  std::array<Field, 2> faces_;
};

// Room for the lower faces of a tile and its halo, and for an upper wall just beyond them.
inline Field make_face_field(const Box& tile, int halo) {
  return make_unset_field("coupling", tile, halo + 1);
}

// On the finest level, from a k whose halo is filled.
Operator varying_operator(const Geometry& geometry, const Field& k);

}  // namespace halolab
