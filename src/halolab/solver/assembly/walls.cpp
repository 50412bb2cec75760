#include "halolab/solver/assembly/walls.hpp"

#include <algorithm>
#include <utility>

#include "halolab/field/exact_sum.hpp"
#include "halolab/solver/level/compensated_sum.hpp"

namespace halolab {
namespace {

// Of `term(n, face)`.
template <class Term>
double integral_over_faces(const Level& level, const OuterFaces& faces, const Term& term) {
  const OuterFace* all = faces.on_device.data();
  const auto in_row = KOKKOS_LAMBDA(int n, int) { return term(n, all[n]); };
  return integral("halolab::walls::integral", level, faces.all(), in_row);
}

// No flux enters a hole.
template <class Stencils>
void zero_beside_holes(const OuterFaces& faces, const Stencils& a, double* values) {
  faces.for_each(
      "halolab::walls::close", KOKKOS_LAMBDA(int n, const OuterFace& face, Offset) {
        if (a(face.i, face.j).diagonal() == 0) values[n] = 0.0;
      });
}

// The regions' sides of the faces that they have with free cells, in the order of `faces`.
std::vector<RegionFace> faces_of_regions(const OuterFaces& faces) {
  std::vector<RegionFace> found;
  for (const Side edge : edges) {
    const Offset outward = offset(edge);
    for (int n = faces.facing[edge].begin; n < faces.facing[edge].end; ++n) {
      const OuterFace& face = faces.on_host(n);
      if (face.region != 0)
        found.push_back({face.region, face.i + outward.x, face.j + outward.y, opposite(edge), 0.0});
    }
  }
  return found;
}

}  // namespace

void read_centres(const Forcing& forcing, std::vector<RegionFace>& faces) {
  std::vector<CellIndex> cells;
  cells.reserve(faces.size());
  for (const RegionFace& face : faces) cells.push_back({face.i, face.j});
  const std::vector<double> values = values_at(forcing.held, cells);
  for (std::size_t n = 0; n < faces.size(); ++n) faces[n].at_centre = values[n];
}

double held_on_face(const Geometry& geometry, const Forcing& forcing, RegionFace face) {
  if (!forcing.on_region_face) return face.at_centre;
  face.i = wrapped(face.i, geometry.x.cells);
  face.j = wrapped(face.j, geometry.y.cells);
  return forcing.on_region_face(face);
}

Walls::Walls(Level& level, OuterFaces faces)
    : level_(level),
      faces_(std::move(faces)),
      staged_values_(make_array("wall values", faces_.on_host.size(), 0.0)),
      values_(to_device(staged_values_)),
      covered_(make_unset_array<double, Memory>("beside the walls", faces_.on_host.size())) {}

void Walls::set_values(const Forcing& forcing) {
  const Box& tile = level_.tile();
  const bool has_regions = forcing.held.data() != nullptr;
  // Many sources are usually solved between the same walls, which counts in a small solve.
  if (!has_regions && !level_.comm().any(forcing.walls.values != given_values_)) return;
  given_values_ = forcing.walls.values;
  if (has_regions) level_.exchange(forcing.held);
  std::vector<RegionFace> region_faces = faces_of_regions(faces_);
  read_centres(forcing, region_faces);
  auto next_region_face = region_faces.begin();
  Extent anchors;
  Extent in_regions;
  double shift = 0.0;
  bool has_flows = false;
  for (const Side edge : edges) {
    const Offset outward = offset(edge);
    const std::vector<double>& given = forcing.walls[edge];
    for (int n = faces_.facing[edge].begin; n < faces_.facing[edge].end; ++n) {
      const OuterFace& face = faces_.on_host(n);
      const int along = outward.x != 0 ? face.j - tile.y.begin : face.i - tile.x.begin;
      double value = given.empty() || face.region != 0 ? 0.0 : given[along];
      if (face.region != 0) {
        const RegionFace& held = *next_region_face++;
        value = held_on_face(level_.geometry(), forcing, held);
        in_regions.add(held.at_centre);
        shift = std::max(shift, std::abs(value - held.at_centre));
      }
      staged_values_(n) = value;
      if (face.anchors()) anchors.add(value / face.alpha);
      if (std::isnan(value)) anchors = {-INFINITY, INFINITY};
      has_flows |= !face.anchors() && value != 0;
    }
  }
  // One reduction serves all four, which counts in a small solve.
  std::vector<Extent> all{anchors, in_regions, {0.0, shift}, {0.0, has_flows ? 1.0 : 0.0}};
  join_over_ranks(level_.comm(), all);
  anchored_u_ = all[0];
  region_values_ = all[1];
  shift_to_faces_ = all[2].highest;
  has_neumann_values_ = all[3].highest > 0;
  Kokkos::deep_copy(values_, staged_values_);
  level_.op().visit([&](const auto& a) { zero_beside_holes(faces_, a, values_.data()); });
}

HostArray<double> Walls::values_on_host() const {
  finish_kernels();
  return to_host(values_);
}

double Walls::gross_flow_of_values(bool of_anchors) const {
  if (of_anchors ? anchored_u_.magnitude() == 0 : !has_neumann_values_) return 0.0;
  const double* value = values();
  return integral_over_faces(
      level_, faces_, KOKKOS_LAMBDA(int n, const OuterFace& face) {
        return face.anchors() == of_anchors ? fabs(value[n] * face.gain) : 0.0;
      });
}

void Walls::raise_to_neumann_values(const Field& magnitudes) const {
  if (!has_neumann_values_) return;
  const double* value = values();
  const Cells most = magnitudes.cells();
  faces_.for_each(
      "halolab::walls::raise", KOKKOS_LAMBDA(int n, const OuterFace& face, Offset) {
        if (!face.anchors())
          most(face.i, face.j) = fmax(most(face.i, face.j), fabs(value[n] * face.gain));
      });
}

double Walls::add_neumann_values(const Field& b, Cells leftovers) const {
  if (!has_neumann_values_) return 0.0;
  const Geometry& geometry = level_.geometry();
  const MetricAt metric = geometry.metric.at();
  const double dx = geometry.x.finest_spacing;
  const double dy = geometry.y.finest_spacing;
  const double* value = values();
  const Cells sums = b.cells();
  double* const lost = covered_.data();  // which has nothing to keep yet
  faces_.for_each(
      "halolab::walls::neumann", KOKKOS_LAMBDA(int n, const OuterFace& face, Offset outward) {
        lost[n] = 0.0;
        if (face.anchors()) return;
        const double h = outward.x != 0 ? dx : dy;
        const double rounded = value[n] * face.gain;
        CompensatedSum total{
            rounded, fma(-rounded, h, value[n] * metric.of_face(face.i, face.j, outward)) / h};
        total.add(sums(face.i, face.j));
        sums(face.i, face.j) = total.rounded;
        if (leftovers.data != nullptr) leftovers(face.i, face.j) += total.lost;
        lost[n] = fabs(total.lost);
      });
  return integral_over_faces(
      level_, faces_, KOKKOS_LAMBDA(int n, const OuterFace&) { return lost[n]; });
}

void Walls::add_anchor_values(const Field& b) const {
  if (anchored_u_.magnitude() == 0) return;
  const double* value = values();
  double* const covered = covered_.data();
  const Cells sums = b.cells();
  faces_.for_each(
      "halolab::walls::save",
      KOKKOS_LAMBDA(int n, const OuterFace& face, Offset) { covered[n] = sums(face.i, face.j); });
  faces_.for_each(
      "halolab::walls::add", KOKKOS_LAMBDA(int n, const OuterFace& face, Offset) {
        if (face.anchors()) sums(face.i, face.j) += value[n] * face.gain;
      });
}

void Walls::remove_anchor_values(const Field& b) const {
  if (anchored_u_.magnitude() == 0) return;
  const double* covered = covered_.data();
  const Cells sums = b.cells();
  faces_.for_each(
      "halolab::walls::restore",
      KOKKOS_LAMBDA(int n, const OuterFace& face, Offset) { sums(face.i, face.j) = covered[n]; });
}

void Walls::add_anchor_inflow(const Iterate& u, const Field& b) const {
  const double* value = values();
  const Cells sums = b.cells();
  faces_.for_each(
      "halolab::walls::add_inflow", KOKKOS_LAMBDA(int n, const OuterFace& face, Offset) {
        if (face.anchors()) sums(face.i, face.j) += face.inflow(value[n], u);
      });
}

WallFlow Walls::outflow(const Iterate& u) const {
  const OuterFace* faces = faces_.on_device.data();
  const double* value = values();
  const auto terms = KOKKOS_LAMBDA(int n, int) {
    const double inflow = faces[n].inflow(value[n], u);
    return Kokkos::Array<double, 2>{inflow, fabs(inflow)};
  };
  const auto [net, gross] =
      exact_sums<2>("halolab::walls::outflow", level_.comm(), faces_.all(), terms).values;
  const double volume = level_.geometry().cell_volume();
  return {0.0 - net * volume, gross * volume};
}

double Walls::conductance() const {
  return integral_over_faces(
      level_, faces_, KOKKOS_LAMBDA(int, const OuterFace& face) { return face.coupling(); });
}

double Walls::least_conductance() const {
  Extent couplings;
  for (std::size_t n = 0; n < faces_.on_host.size(); ++n) {
    if (faces_.on_host(n).anchors()) couplings.add(faces_.on_host(n).coupling());
  }
  return couplings.over(level_.comm()).lowest * level_.geometry().cell_volume();
}

}  // namespace halolab
