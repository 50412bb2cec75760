#pragma once

#include <memory>
#include <utility>

#include "halolab/exchange/links.hpp"
#include "halolab/exchange/options.hpp"
#include "halolab/field/field.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// Throws if the halo is wider than the narrowest tile in a direction that has neighbours.
void require_halo_fits(const Decomposition& tiles, int halo);

// Fills the halos of any field with this rank's tile and the given width. Ghost cells beyond a side
// that is not periodic are left alone.
class Exchanger {
 public:
  // An exchange under way. Until it is finished, the field's tile may be read, its cells that no
  // neighbour needs may be written, and its halo must be left alone.
  class [[nodiscard]] Pending {
   public:
    Pending(Pending&& other) noexcept : exchanger_(std::exchange(other.exchanger_, nullptr)) {}
    // One that is dropped unfinished makes the exchanger's next start throw.
    ~Pending();

    // Lets MPI work, which it does only inside its calls. True once `finish` would not wait.
    bool progress();
    void finish();

   private:
    friend Exchanger;
    explicit Pending(Exchanger& exchanger) : exchanger_(&exchanger) {}
    Exchanger* exchanger_;
  };

  // Collective, as is destruction. Ranks without a tile take part in these two and nothing else.
  Exchanger(const mpi::Communicator& comm, const Decomposition& decomposition, int halo,
            Corners with_corners, const ExchangeOptions& options);
  Exchanger(const mpi::Communicator& comm, const Pattern& pattern, const ExchangeOptions& options);
  Exchanger(Exchanger&&) noexcept;
  ~Exchanger();

  // One exchange at a time. Unless the mode overlaps, the messages have arrived when this returns.
  Pending start(const Field& field);
  void exchange(const Field& field);

  // Whether the mode wants the caller to compute between start and finish.
  bool overlaps() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace halolab
