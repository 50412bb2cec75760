#pragma once

#include "halolab/exchange/exchanger.hpp"
#include "halolab/field/field.hpp"

namespace halolab {

// Fills the halos of any field with this rank's tile and the given width. Ghost cells beyond a side
// that is not periodic are left alone.
class FieldExchanger {
 public:
  // Collective, as is destruction. Ranks without a tile take part in these two and nothing else.
  FieldExchanger(const mpi::Communicator& comm, const Decomposition& decomposition, int halo,
                 Ghosts needed, const ExchangeOptions& options);
  FieldExchanger(FieldExchanger&&) noexcept = default;
  ~FieldExchanger();

  void exchange(const Field& field);
  // The same in steps, as in Exchanger. Until the finish, the field's tile may be read, its cells
  // that no neighbour needs may be written, and its halo must be left alone.
  void start(const Field& field);
  bool progress() { return exchanger_.progress(); }
  void finish();
  bool overlaps() const { return exchanger_.overlaps(); }

 private:
  Rows rows_of(const Field& field) const;
  void keep_alive(const Field& field);

  Box tile_;
  int halo_;
  Exchanger exchanger_;
  Field::View in_flight_;  // keeps the cells alive while MPI may touch them
};

}  // namespace halolab
