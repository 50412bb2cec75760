#pragma once

#include <any>

#include "halolab/solver/kernels/chain.hpp"
#include "halolab/solver/methods/aggregation/coarsening.hpp"
#include "halolab/solver/methods/aggregation/listed_links.hpp"
#include "halolab/solver/methods/aggregation/transfer.hpp"

namespace halolab::aggregation {

// An aggregation level on the device, with its system A u = b. A rank without a tile of it still
// has room for the unknowns whose children it holds.
class GraphLevel : public TimedLevel {
 public:
  GraphLevel(const mpi::Communicator& ranks, const Coarsened& made, int depth);

  std::int64_t total_unknowns() const { return total_unknowns_; }
  // Between the level above and this one.
  const Transfer& transfer() const { return transfer_; }

  // The tile's part of a vector, as rows of a field. Only u is other than zero outside the tile.
  const Box& rows() const { return rows_; }
  Cells as_rows(double* vector) const { return Cells::over(vector, rows_); }
  DeviceArray<double> new_vector() const;
  double* u() const { return u_.data(); }
  double* b() const { return b_.data(); }
  double* r() const { return r_.data(); }  // restriction spoils it

  // After the level above restricts, and before it prolongs.
  void gather_b();
  void scatter_u();

  Chain half_sweep_from_zero();  // of the red cells
  Chain half_sweep(int number);
  Chain inflow_into(double* result);  // -A u

  // Each of these shares its trip through memory with loops that work on u, such as half-sweeps.
  void restrict_residual(const Chain& before, GraphLevel& below);
  void correct_from(const GraphLevel& below, Work work, const Chain& after);

  // For sums over pockets: the first passes b down as it is, and the second starts u as b at the
  // unknowns that are whole pockets, and as zero at all others.
  void restrict_b(GraphLevel& below);
  void keep_b_of_pockets() const;

 private:
  template <class T>
  const T* upload(const HostArray<T>& array) {
    return arrays_.emplace_back().emplace<DeviceArray<T>>(to_device(array)).data();
  }
  void exchange_u();
  // These take the cells of one colour. The first calls `use(places)` on runs that cover them, and
  // the second `body(site)` for their first unknowns and `body(number)` for the others.
  template <class Use>
  void visit_runs(const Box& box, Colour colour, const Use& use) const;
  template <class Body>
  void for_each_unknown(const char* label, const Box& box, Colour colour, const Body& body) const;
  void read_links(const Box& box, Colour colour) const;
  template <bool has_b, class Use>
  void visit_source(const Box& box, Colour colour, const Use& use) const;

  template <bool has_b>
  void store_residual(const Box& box, double* result) const;
  void restrict_strays(const double* values, GraphLevel& below);

  std::int64_t total_unknowns_;
  Box rows_;
  int reach_;
  Numbering numbering_;
  std::vector<std::any> arrays_;  // which own what the graph points to
  Graph graph_;
  ListedLinks links_;
  DeviceArray<double> u_;
  DeviceArray<double> b_;
  DeviceArray<double> r_;
  // Through listed links, from read_links() until a loop takes it. Otherwise zero.
  DeviceArray<double> inflow_;
  std::vector<Range> further_in_b_;
  Border border_;
  Transfer transfer_;
  Shipping shipping_;
};

}  // namespace halolab::aggregation
