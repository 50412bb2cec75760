#pragma once

#include <utility>

#include "halolab/exchange/exchanger.hpp"
#include "halolab/field/field.hpp"

namespace halolab {

// Fills the halos of any field with this rank's tile and the given width. Ghost cells beyond a side
// that is not periodic are left alone.
class FieldExchanger {
 public:
  // An exchange under way. Until it is finished, the field's tile may be read, its cells that no
  // neighbour needs may be written, and its halo must be left alone.
  class [[nodiscard]] Pending {
   public:
    Pending(Pending&& other) noexcept : owner_(std::exchange(other.owner_, nullptr)) {}
    ~Pending() {
      if (owner_ != nullptr) owner_->exchanger_.drop();
    }

    bool progress() { return owner_ == nullptr || owner_->exchanger_.progress(); }
    void finish();

   private:
    friend FieldExchanger;
    explicit Pending(FieldExchanger& owner) : owner_(&owner) {}
    FieldExchanger* owner_;
  };

  // Collective, as is destruction. Ranks without a tile take part in these two and nothing else.
  FieldExchanger(const mpi::Communicator& comm, const Decomposition& decomposition, int halo,
                 Ghosts needed, const ExchangeOptions& options);
  FieldExchanger(FieldExchanger&&) noexcept = default;
  ~FieldExchanger();

  Pending start(const Field& field);
  void exchange(const Field& field);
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
