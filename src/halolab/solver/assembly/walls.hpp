#pragma once

#include "halolab/field/extent.hpp"
#include "halolab/solver/assembly/outer_faces.hpp"

namespace halolab {

// Integrals of the flux -k du/dn through some faces.
struct WallFlow {
  double net = 0.0;
  double gross = 0.0;  // of its magnitude
};

// The value of a region on a face of its cell, which may be a ghost beyond a periodic side.
double held_on_face(const Geometry& geometry, const Forcing& forcing, RegionFace face);
// Gives each face the value that is held in its cell.
void read_centres(const Forcing& forcing, std::vector<RegionFace>& faces);

// The values of the walls and the regions on the finest level, and their part of b. Whatever
// returns a number is collective, but for the accessors.
class Walls {
 public:
  Walls(Level& level, OuterFaces faces);

  // Collective. Each wall has a value for every face of the tile, or none.
  void set_values(const Forcing& forcing);

  const OuterFaces& faces() const { return faces_; }
  const double* values() const { return values_.data(); }  // by face, on the device
  HostArray<double> values_on_host() const;
  // The values to which the anchoring faces hold u, and those of the regions' cells behind them.
  const Extent& anchored_u() const { return anchored_u_; }
  const Extent& region_values() const { return region_values_; }
  bool has_neumann_values() const { return has_neumann_values_; }
  // The most by which a region's value on a face differs from that in its cell.
  double shift_to_faces() const { return shift_to_faces_; }

  // The integral of the magnitude of what the anchors, or else the Neumann faces, add to b.
  double gross_flow_of_values(bool of_anchors) const;
  // Raises each cell to the magnitude of what a Neumann value adds to it.
  void raise_to_neumann_values(const Field& magnitudes) const;
  // Adds them to b, and deals with their rounding as store_compensated() does.
  double add_neumann_values(const Field& b, Cells leftovers) const;
  // Adds what flows in through the anchoring faces: where u is zero, or at a given u.
  void add_anchor_values(const Field& b) const;
  void add_anchor_inflow(const Iterate& u, const Field& b) const;
  // Undoes add_anchor_values() to the last bit.
  void remove_anchor_values(const Field& b) const;

  // Through all faces. It needs no halo.
  WallFlow outflow(const Iterate& u) const;
  // By how much that grows if all of u rises by 1, and the least that one face adds to it.
  double conductance() const;
  double least_conductance() const;

 private:
  Level& level_;
  OuterFaces faces_;
  std::optional<decltype(WallValues::values)> given_values_;
  HostArray<double> staged_values_;
  DeviceArray<double> values_;
  DeviceArray<double> covered_;  // b beside each face, before the anchors' values were added
  Extent anchored_u_;
  Extent region_values_;
  double shift_to_faces_ = 0.0;
  bool has_neumann_values_ = false;
};

}  // namespace halolab
