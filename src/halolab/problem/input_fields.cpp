#include "halolab/problem/input_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/field/scatter.hpp"
#include "halolab/input/expression.hpp"
#include "halolab/input/layout.hpp"
#include "halolab/io/dataset.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

// Shares the tile's rows among the host's threads. Throws what the lowest failing band threw.
void for_each_band(const Range& rows, const std::function<void(const Range&)>& work) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const int bands = std::min(Host().concurrency(), rows.size());
  std::vector<std::exception_ptr> errors(bands);
  Kokkos::parallel_for("halolab::input::bands", Kokkos::RangePolicy<Host>(0, bands), [&](int band) {
    try {
      work(share(rows, bands, band));
    } catch (...) {
      errors[band] = std::current_exception();
    }
  });
  Host().fence();
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

void evaluate_on_tile(const Expression& expression, const Grid& grid, const HostField& field) {
  const Cells cells = field.cells();
  const Range columns = field.tile().x;
  const std::vector<double> xs = centres_of(grid.x, columns);
  for_each_band(field.tile().y, [&](const Range& rows) {
    const std::vector<double> ys = centres_of(grid.y, rows);
    expression.tabulate({xs, ys, &cells(columns.begin, rows.begin), cells.pitch});
  });
}

void check_tile(const Grid& grid, const HostField& field, Allowed allowed) {
  const Cells cells = field.cells();
  const Range columns = field.tile().x;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const double least =
      allowed == Allowed::not_negative ? 0.0 : std::numeric_limits<double>::lowest();
  const bool nan_is_wrong = allowed != Allowed::finite_or_nan;
  const auto wrong = [=](double value) {
    return (value < least) | (value == infinity) | (nan_is_wrong & (value != value));
  };
  for_each_band(field.tile().y, [&](const Range& rows) {
    for (int j = rows.begin; j < rows.end; ++j) {
      const double* const row = &cells(columns.begin, j);
      // Counting vectorises, and searching does not.
      if (std::count_if(row, row + columns.size(), wrong) == 0) continue;
      const int i =
          columns.begin + static_cast<int>(std::find_if(row, row + columns.size(), wrong) - row);
      throw Error(
          Fault::input,
          fmt::format("is {} in {}; it must be {}", value_text(cells(i, j)), cell_text(grid, i, j),
                      allowed == Allowed::not_negative ? "finite, and 0 or more" : "finite"));
    }
  });
}

HostField build_on_host(const Config& config, const FieldInput& input, const std::string& label,
                        const Box& tile, int halo, Allowed allowed) {
  HostField field =
      on_host ? to_host(make_unset_field(label, tile, halo)) : make_host_field(label, tile, halo);
  fill_tile(config, input, field, allowed);
  return field;
}

void fill_regions(const Field& field, CoefficientAt region, double value) {
  const Cells cells = field.cells();
  store_terms(
      field.tile(), KOKKOS_LAMBDA(int i, int j) { return region(i, j) != 0 ? value : cells(i, j); },
      cells);
}

}  // namespace

std::vector<double> centres_of(const Axis& axis, const Range& range) {
  std::vector<double> centres(range.size());
  for (int n = 0; n < range.size(); ++n) centres[n] = axis.centre(range.begin + n);
  return centres;
}

void fill_tile(const Config& config, const FieldInput& input, const HostField& field,
               Allowed allowed) {
  blamed_on(input, [&] {
    if (const auto* array = std::get_if<StoredArray>(&input.from)) {
      io::read_tile(*array, config.grid.x.cells, config.grid.y.cells, field);
    } else if (const auto* formula = std::get_if<Formula>(&input.from)) {
      evaluate_on_tile({formula->text, config.constants}, config.grid, field);
    } else {
      Kokkos::deep_copy(field.view(), *input.number());
    }
    if (allowed != Allowed::anything) check_tile(config.grid, field, allowed);
  });
}

std::string cell_text(const Grid& grid, int i, int j) {
  return fmt::format("cell i = {}, j = {} (x = {:g}, y = {:g})", i, j, grid.x.centre(i),
                     grid.y.centre(j));
}

std::string value_text(double value) {
  return std::isnan(value) ? "NaN" : fmt::format("{:g}", value);
}

Field build_field(const mpi::Communicator& comm, const Config& config,
                  const Decomposition& decomposition, const FieldInput& input,
                  const std::string& label, int halo, Allowed allowed) {
  const Box tile = decomposition.tile(comm.rank());
  if (input.number() == nullptr && comm.size() > 1 && scatters(config)) {
    HostField whole;
    mpi::agree(comm, [&] {
      if (comm.is_root())
        whole = build_on_host(config, input, label, config.grid.box(), 0, allowed);
    });
    return scatter(comm, decomposition, whole, label, halo);
  }
  Field field;
  mpi::agree(comm, [&] {
    if (input.number() == nullptr) {
      field = to_device(build_on_host(config, input, label, tile, halo, allowed));
    } else {
      field = make_unset_field(label, tile, halo);
      fill(field, tile, *input.number());
    }
  });
  return field;
}

Field build_free_field(const mpi::Communicator& comm, const Config& config,
                       const Decomposition& decomposition, const FieldInput& input,
                       const std::string& label, int halo, Allowed allowed,
                       const Coefficient& regions, double in_regions) {
  if (regions.is_zero())
    return build_field(comm, config, decomposition, input, label, halo, allowed);
  Field field = build_field(comm, config, decomposition, input, label, halo, Allowed::anything);
  fill_regions(field, regions.at(), 0.0);
  mpi::agree(comm,
             [&] { blamed_on(input, [&] { check_tile(config.grid, to_host(field), allowed); }); });
  if (in_regions != 0) fill_regions(field, regions.at(), in_regions);
  return field;
}

}  // namespace halolab
