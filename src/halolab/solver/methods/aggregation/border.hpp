#pragma once

#include <memory>
#include <vector>

#include "halolab/exchange/list_exchanger.hpp"
#include "halolab/solver/methods/aggregation/numbering.hpp"
#include "halolab/solver/methods/aggregation/slots.hpp"

namespace halolab::aggregation {

// The ghost cells of a level whose links lead up to `reach` cells away. In a direction with one
// tile, listed links wrap around by themselves, and only the grid needs ghosts.
struct GhostRing {
  GhostRing(const Decomposition& tiles, int reach)
      : width{tiles.x.tiles() > 1 ? reach : 1, tiles.y.tiles() > 1 ? reach : 1},
        has_corners(width.x > 1 && width.y > 1) {}

  // Corners come with the rows, which a second exchange passes on.
  int exchanges() const { return has_corners ? 2 : 1; }
  Box sent(const Box& tile, Side edge) const { return rim(band(tile, edge), edge, width); }
  Box received(const Box& tile, Side edge) const { return ghosts(band(tile, edge), edge, width); }

  // Collective. Room for the unknowns along the edges of a tile whose cells have so many.
  Lists lengths(const mpi::Communicator& comm, const Box& tile, const CellTable<int>& counts) const;

  Halo width;
  bool has_corners;

 private:
  Box band(const Box& tile, Side edge) const {
    return has_corners && offset(edge).y != 0 ? tile.grown({width.x, 0}) : tile;
  }
};

// Gives the ghosts of a level's vectors their owners' values. Only ranks with a tile take part.
class Border {
 public:
  Border(std::shared_ptr<ListExchanger> exchanger, const GhostRing& ring,
         const Numbering& numbering);

  void fill_ghosts(double* on_device) const;

  // The same on the host. An array may end after the first unknowns.
  template <class T>
  void share(const HostArray<T>& values) const {
    const auto has = [&](int n) { return n < static_cast<int>(values.size()); };
    for (int round = 0; round < exchanges_; ++round) {
      ListExchanger::Values outgoing;
      for (const Side edge : edges) {
        for (const int n : sent_[edge]) outgoing[edge].push_back(has(n) ? values(n) : 0.0);
      }
      const ListExchanger::Values incoming = exchanger_->exchanged(outgoing);
      for (const Side edge : edges) {
        for (std::size_t along = 0; along < received_[edge].size(); ++along) {
          const int n = received_[edge][along];
          if (has(n)) values(n) = static_cast<T>(incoming[edge][along]);
        }
      }
    }
  }

 private:
  std::shared_ptr<ListExchanger> exchanger_;
  int exchanges_ = 0;  // none without neighbours
  PerEdge<std::vector<int>> sent_;
  PerEdge<std::vector<int>> received_;
  Slots outgoing_;
  Slots incoming_;
};

}  // namespace halolab::aggregation
