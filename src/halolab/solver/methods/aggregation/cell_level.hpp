#pragma once

#include <memory>
#include <optional>

#include "halolab/solver/level/level.hpp"
#include "halolab/solver/methods/aggregation/graph_level.hpp"

namespace halolab::aggregation {

// The finest level's part in a cycle on A z = r. For that, its operator and z must have their
// colours apart, while r is a field. Both must outlive the loops.
class CellLevel {
 public:
  // Collective, like the next.
  explicit CellLevel(Level& level);
  std::optional<Coarsened> coarsen(double least_strength) const;

  const CellOrder& order() const { return order_; }
  // Calls `use` with the right kind of grid.
  template <class Use>
  void visit_grid(const Use& use) const {
    const SplitStencils& a = level_.op().split();
    a.has_sinks() ? use(a) : use(a.faces);
  }
  DeviceArray<double> new_vector() const;
  void exchange(double* z) const;

  Chain half_sweep_from_zero(double* z, const Field& r) const;  // of the red cells
  Chain half_sweep(int number, double* z, const Field& r) const;
  Chain prolongation_from(const GraphLevel& below, double* z) const;
  // It shares its trip through memory with the loops that make z and r.
  void restrict_residual(const Chain& before, const GraphLevel& below, double* z,
                         const Field& r) const;

  // For sums over pockets, as in a GraphLevel. A hole is a pocket of one cell.
  void restrict_values(const GraphLevel& below, const Field& values) const;
  void keep_values_of_holes(const Field& values, const Field& kept) const;
  void add_corrections(const GraphLevel& below, const Field& values) const;

 private:
  template <class Values>
  void restrict_parted_blocks(const GraphLevel& below, int which, const Values& values) const;

  Level& level_;
  CellOrder order_;
  std::shared_ptr<ListExchanger> exchanger_;
  Border border_;
  int transferred_;  // the children that a cycle restricts from and prolongs to
  Box whole_blocks_;
  // Only if tiles part blocks. Most of the field is never touched.
  Field rims_;
  std::unique_ptr<FieldExchanger> with_corners_;
};

}  // namespace halolab::aggregation
