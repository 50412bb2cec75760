#include "halolab/solver/multigrid/regrouping.hpp"

#include <algorithm>

#include "halolab/mpi/abandon.hpp"

namespace halolab {
namespace {

constexpr int regrouping_tag = 1000;  // above those of halo exchanges

// The tiles of `spread` that became the tile of `merged` at this place.
Range tiles_merged_into(int place, const Partition& spread, const Partition& merged) {
  const int next = merged.tile_covering_place(place) + 1;
  return {spread.tile_covering_place(place),
          next < merged.tiles() ? spread.tile_covering_place(merged.place_of_tile(next))
                                : spread.tiles()};
}

}  // namespace

Regrouping::Regrouping(const mpi::Communicator& comm, const Decomposition& spread,
                       const Decomposition& merged, int halo)
    : comm_(comm), leads_(merged.index(comm.rank()).has_value()), halo_(halo) {
  const auto add_parcel = [&](int peer, int member) {
    const Field cells = make_field("parcel", spread.tile(member), halo);
    parcels_.push_back({peer, cells, to_host(cells)});
  };
  const auto [column, row] = spread.place(comm.rank());
  if (leads_) {
    const Range columns = tiles_merged_into(column, spread.x, merged.x);
    const Range rows = tiles_merged_into(row, spread.y, merged.y);
    for (int y = rows.begin; y < rows.end; ++y) {
      for (int x = columns.begin; x < columns.end; ++x) {
        const int member = spread.rank_of({x, y});
        if (member != comm.rank()) add_parcel(member, member);
      }
    }
  } else if (spread.index(comm.rank())) {
    const TileIndex leader{merged.x.tile_covering_place(column), merged.y.tile_covering_place(row)};
    add_parcel(merged.rank_of(leader), comm.rank());
  }
  requests_.resize(parcels_.size(), MPI_REQUEST_NULL);
}

// An error may have left messages under way, and their memory must stay.
Regrouping::~Regrouping() {
  const auto is_open = [](MPI_Request request) { return request != MPI_REQUEST_NULL; };
  if (std::any_of(requests_.begin(), requests_.end(), is_open)) mpi::abandon(parcels_);
}

void Regrouping::gather(const Field& field) { leads_ ? receive(field, 0) : send(field, 0); }

void Regrouping::scatter(const Field& field) {
  leads_ ? send(field, halo_) : receive(field, halo_);
}

void Regrouping::send(const Field& field, int rings) {
  for (std::size_t n = 0; n < parcels_.size(); ++n) {
    const auto& [peer, cells, message] = parcels_[n];
    copy(field, cells, cells.tile().grown(rings));
    Kokkos::deep_copy(message.view(), cells.view());
    const mpi::InCall in_call("MPI_Isend", peer);
    mpi::check(MPI_Isend(message.data(), static_cast<int>(message.view().span()), MPI_DOUBLE, peer,
                         regrouping_tag, comm_.get(), &requests_[n]));
  }
  const Timeline::Scope scope(comm_.timeline(), Activity::wait);
  comm_.wait_all(requests_);
}

void Regrouping::receive(const Field& field, int rings) {
  for (std::size_t n = 0; n < parcels_.size(); ++n) {
    const auto& [peer, cells, message] = parcels_[n];
    const mpi::InCall in_call("MPI_Irecv", peer);
    mpi::check(MPI_Irecv(message.data(), static_cast<int>(message.view().span()), MPI_DOUBLE, peer,
                         regrouping_tag, comm_.get(), &requests_[n]));
  }
  {
    const Timeline::Scope scope(comm_.timeline(), Activity::wait);
    comm_.wait_all(requests_);
  }
  for (const auto& [peer, cells, message] : parcels_) {
    Kokkos::deep_copy(cells.view(), message.view());
    copy(cells, field, cells.tile().grown(rings));
  }
}

}  // namespace halolab
