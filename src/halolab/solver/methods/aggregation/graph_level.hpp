#pragma once

#include <any>

#include "halolab/solver/kernels/chain.hpp"
#include "halolab/solver/methods/aggregation/graph_traffic.hpp"

namespace halolab::aggregation {

// An aggregation level on the device, with its system A u = b. A rank without a tile of it still
// has room for the unknowns whose children it holds.
class GraphLevel : public TimedLevel {
 public:
  GraphLevel(const mpi::Communicator& ranks, const HostGraph& host, int depth);

  const int* parents_of_children() const { return parents_of_children_; }

  // The tile's part of a vector, as rows of a field. Only u is other than zero outside the tile.
  const Box& rows() const { return rows_; }
  Cells as_rows(double* vector) const { return Cells::over(vector, rows_); }
  DeviceArray<double> new_vector() const;
  double* u() const { return u_.data(); }
  double* b() const { return b_.data(); }
  double* r() const { return r_.data(); }  // every loop with a reach spoils it

  // Before and after the level above restricts, and before it prolongs.
  void clear_b();
  void gather_b();
  void scatter_u();

  Loop half_sweep_from_zero();  // of the red cells
  Loop half_sweep(Colour colour);
  Loop restriction_to(const GraphLevel& below);
  Loop prolongation_from(const GraphLevel& below) const;
  Loop inflow_into(double* result);  // -A u

  // For sums over pockets: the first passes b down as it is, and the second starts u as b at the
  // unknowns that are whole pockets, and as zero at all others.
  void restrict_b_to(const GraphLevel& below) const;
  void keep_b_of_pockets() const;

 private:
  template <class T>
  const T* upload(const HostArray<T>& array) {
    return arrays_.emplace_back().emplace<DeviceArray<T>>(to_device(array)).data();
  }
  void exchange_u();

  Box rows_;
  std::vector<std::any> arrays_;  // which own what the next two point to
  const int* parents_of_children_;
  Graph graph_;
  DeviceArray<double> u_;
  DeviceArray<double> b_;
  DeviceArray<double> r_;
  GraphTraffic traffic_;
};

}  // namespace halolab::aggregation
