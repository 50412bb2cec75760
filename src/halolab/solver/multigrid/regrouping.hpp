#pragma once

#include <vector>

#include "halolab/field/field.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// Moves a small level's cells between the ranks that restrict to them and the fewer ranks that work
// on them. A rank whose tile was merged into another is a member of that tile's leader. Each rank
// passes the field that it has: a leader that of its merged tile, a member that of its own.
class Regrouping {
 public:
  // `merged` must come from merging the tiles of `spread`.
  Regrouping(const mpi::Communicator& comm, const Decomposition& spread,
             const Decomposition& merged, int halo);
  Regrouping(const Regrouping&) = delete;
  Regrouping& operator=(const Regrouping&) = delete;
  ~Regrouping();

  bool moves_cells() const { return !parcels_.empty(); }
  void gather(const Field& field);
  // Members get their halos too, so the leader's must be filled.
  void scatter(const Field& field);

 private:
  // One member's tile, on its way to or from `peer`.
  struct Parcel {
    int peer;
    Field cells;
    HostField message;  // the same memory, unless the field is on a GPU
  };

  void send(const Field& field, int rings);
  void receive(const Field& field, int rings);

  const mpi::Communicator& comm_;
  bool leads_;
  int halo_;
  std::vector<Parcel> parcels_;
  std::vector<MPI_Request> requests_;
};

}  // namespace halolab
