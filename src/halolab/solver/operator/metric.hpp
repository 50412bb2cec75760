#pragma once

#include <Kokkos_Core.hpp>
#include <functional>

#include "halolab/field/array.hpp"
#include "halolab/solver/model/outline.hpp"

// The sizes of cells and faces, as a table for each axis. Every entry is relative to a plane of
// equal cells, of the grid's mean spacing. Each equation is weighted by its cell's volume, which
// keeps the operator symmetric.
namespace halolab {

// Face n is the lower face of cell n. Two centres are half the sum of their cells' widths apart.
template <class Column>
struct AxisTable {
  Column width{};    // of each cell, along this axis
  Column stretch{};  // of each cell's lengths along the other axis, as by the cosine of a latitude
  Column weight{};   // this axis's factor in each cell's volume
  Column area{};     // and in the area of each face across it
};

// Where a column's value for the index 0 lies among all values.
using MetricColumn = std::ptrdiff_t;

// The tables as a loop reads them. It owns nothing. Without values, every entry is 1.
struct MetricAt {
  const double* values;
  AxisTable<MetricColumn> x;
  AxisTable<MetricColumn> y;

  KOKKOS_FORCEINLINE_FUNCTION double of_cell(int i, int j) const {
    return values == nullptr ? 1.0 : listed_weight(i, j);
  }
  // The area of a cell's face.
  KOKKOS_FORCEINLINE_FUNCTION double of_face(int i, int j, Offset outward) const {
    if (values == nullptr) return 1.0;
    if (outward.x != 0) return at(x.area, i + (outward.x > 0)) * at(y.weight, j) / at(y.stretch, j);
    return at(y.area, j + (outward.y > 0)) * at(x.weight, i) / at(x.stretch, i);
  }
  KOKKOS_FORCEINLINE_FUNCTION double width(int i, int j, Offset along) const {
    if (values == nullptr) return 1.0;
    return along.x != 0 ? at(x.width, i) * at(y.stretch, j) : at(y.width, j) * at(x.stretch, i);
  }
  // As of_cell(), if there are values. A loop over it vectorises.
  KOKKOS_FORCEINLINE_FUNCTION double listed_weight(int i, int j) const {
    return at(x.weight, i) * at(y.weight, j);
  }
  KOKKOS_FORCEINLINE_FUNCTION double at(MetricColumn column, int n) const {
    return values[column + n];
  }
};

// Copies share the tables. The default is flat: it has none, and needs no Kokkos.
struct Metric {
  // A column that is left empty is 1 all along.
  using Formulas = AxisTable<std::function<double(int)>>;

  // These hold for the whole grid.
  double unit = 1.0;   // the length of a unit of x or y
  double depth = 1.0;  // of a cell of weight 1, across the plane of the grid
  double least_weight = 1.0;
  double mean_weight = 1.0;
  // Bounds on a face's area over the distance across it. The lower also bounds the area itself.
  double least_coupling = 1.0;
  double most_coupling = 1.0;
  PerEdge<double> least_through{{1.0, 1.0, 1.0, 1.0}};  // the lower, for the faces of each wall

  AxisTable<MetricColumn> x{};
  AxisTable<MetricColumn> y{};
  HostArray<double> host_values{};
  DeviceArray<double> values{};

  void fill_tables(const Formulas& along_x, const Formulas& along_y, const Box& cells);
  bool is_flat() const { return values.data() == nullptr; }
  MetricAt at() const { return {values.data(), x, y}; }
  MetricAt at_host() const { return {host_values.data(), x, y}; }
};

// The one place that turns coordinates into a metric. Its tables cover these cells and their faces.
Metric metric_of(const Outline& outline, const Box& cells);

template <class Term>
struct Weighted {
  MetricAt metric;
  Term term;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j) const {
    return metric.listed_weight(i, j) * term(i, j);
  }
};

// Calls `use` with the term times each cell's weight. On a flat grid, its loops read no table.
template <class Term, class Use>
auto with_weights(const Metric& metric, const Term& term, const Use& use) {
  return metric.is_flat() ? use(term) : use(Weighted<Term>{metric.at(), term});
}

}  // namespace halolab
