#include "halolab/solver/operator/split_stencils.hpp"

namespace halolab {

DeviceArray<double> with_colours_apart(const CellOrder& order, const Field& couplings) {
  DeviceArray<double> split = make_unset_array<double, Memory>("couplings", order.places());
  share_or_launch(order.tile().grown(SplitStencils::rings), [&](const Box& part) {
    copy_cells(part, FieldValues{couplings.cells()}, SplitValues{order, split.data()});
  });
  return split;
}

}  // namespace halolab
