#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "halolab/mpi/communicator.hpp"
#include "halolab/solver/model/equation.hpp"

// Where a problem never reads its input, so that values may be missing there.
namespace halolab {

// Some cells of a box, on the host. Copies share them.
class CellSet {
 public:
  CellSet() = default;
  template <class Predicate>
  CellSet(const Box& box, const Predicate& is_member) : box_(box) {
    std::vector<bool> members;
    members.reserve(box.cells());
    for (int j = box.y.begin; j < box.y.end; ++j) {
      for (int i = box.x.begin; i < box.x.end; ++i) members.push_back(is_member(i, j));
    }
    members_ = std::make_shared<const std::vector<bool>>(std::move(members));
  }

  // Whether it was made from a box, even if it has no cell of that.
  explicit operator bool() const { return members_ != nullptr; }
  bool contains(int i, int j) const {
    const std::size_t row = j - box_.y.begin;
    return members_ && (*members_)[row * box_.x.size() + (i - box_.x.begin)];
  }

 private:
  Box box_;
  std::shared_ptr<const std::vector<bool>> members_;
};

struct UnusedCells {
  Coefficient regions{};  // other than 0 in their cells
  CellSet holes{};        // made on all ranks or on none
  // The cells along each side whose face on it carries no flow, whatever its value.
  PerEdge<CellSet> closed_walls{};
};

// The cells of the tile whose k closes all of their faces.
CellSet closed_cells(const Equation& equation);

// The cells along each side whose face on it lies behind a region, or a k of 0.
PerEdge<CellSet> closed_walls(const Equation& equation, const Box& tile);

// Collective, for an equation that is complete. Its holes are those of the solver: cells without an
// open face or a reaction.
UnusedCells unused_cells(const mpi::Communicator& comm, const Distribution& distribution,
                         const Equation& equation);

}  // namespace halolab
