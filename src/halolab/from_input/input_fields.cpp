#include "halolab/from_input/input_fields.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/field/scatter.hpp"
#include "halolab/input/expression.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

using WrongCell = std::optional<CellValue>;

// Shares the tile among the host's threads, in bands of rows that stay in cache from one use to the
// next. Returns the wrong cell that the lowest band found, or throws what that threw.
WrongCell for_each_band(const Box& tile, const std::function<WrongCell(const Box&)>& work) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  // What depends only on x is worked out again for each band.
  const int rows_a_band = std::max((1 << 17) / std::max(tile.x.size(), 1), 32);
  const int threads = std::min(Host().concurrency(), tile.y.size());
  std::vector<std::exception_ptr> errors(threads);
  std::vector<WrongCell> wrong(threads);
  Kokkos::parallel_for(
      "halolab::input::bands", Kokkos::RangePolicy<Host>(0, threads), [&](int thread) {
        try {
          const Range rows = share(tile.y, threads, thread);
          for (int j = rows.begin; j < rows.end && !wrong[thread]; j += rows_a_band)
            wrong[thread] = work({tile.x, rows.within({j, j + rows_a_band})});
        } catch (...) {
          errors[thread] = std::current_exception();
        }
      });
  Host().fence();
  for (int thread = 0; thread < threads; ++thread) {
    if (errors[thread]) std::rethrow_exception(errors[thread]);
    if (wrong[thread]) return wrong[thread];
  }
  return std::nullopt;
}

// Checks the cells while they are still in the cache, and takes none of them for unused.
WrongCell check_cells(const Box& box, const Cells& cells, Allowed allowed) {
  if (allowed == Allowed::anything) return std::nullopt;
  const IsPlain is_plain(allowed);
  for (int j = box.y.begin; j < box.y.end; ++j) {
    const double* const row = &cells(box.x.begin, j);
    // Counting vectorises, and searching does not.
    if (std::count_if(row, row + box.x.size(), is_plain) == box.x.size()) continue;
    const double* const wrong = std::find_if_not(row, row + box.x.size(), is_plain);
    return CellValue{box.x.begin + static_cast<int>(wrong - row), j, *wrong};
  }
  return std::nullopt;
}

// Without a field, the values are only checked.
WrongCell evaluate_on(const FieldBuilder& builder, const Box& tile, const Formula& formula,
                      Allowed allowed, std::optional<Cells> field) {
  const Config& config = builder.config;
  const Expression expression(formula.text, config.constants, formula.data);
  DataTiles own(config, builder.arrays, tile);
  const bool shares = builder.data != nullptr && tile == builder.tile();
  const std::vector<Cells> data = (shares ? *builder.data : own).of(formula);
  const std::vector<double> xs = centres_of(config.grid.x, tile.x);
  return for_each_band(tile, [&](const Box& band) {
    const auto scratch = std::make_unique_for_overwrite<double[]>(field ? 0 : band.cells());
    const Cells cells = field.value_or(Cells::over(scratch.get(), band));
    expression.tabulate({xs, centres_of(config.grid.y, band.y), &cells(band.x.begin, band.y.begin),
                         cells.pitch, starting_at(data, band.x.begin, band.y.begin)});
    return check_cells(band, cells, allowed);
  });
}

HostField build_on_host(const FieldBuilder& builder, const FieldInput& input,
                        const std::string& label, const Box& tile, int halo, Allowed allowed) {
  HostField field =
      on_host ? to_host(make_unset_field(label, tile, halo)) : make_host_field(label, tile, halo);
  builder.fill_tile(field, input, allowed);
  return field;
}

Field build_everywhere(const FieldBuilder& builder, const FieldInput& input,
                       const std::string& label, int halo, Allowed allowed) {
  const mpi::Communicator& comm = builder.comm;
  if (input.number() == nullptr && comm.size() > 1 && scatters(builder.config)) {
    HostField whole;
    mpi::on_root(comm, [&] {
      whole = build_on_host(builder, input, label, builder.config.grid.box(), 0, allowed);
    });
    return scatter(comm, builder.decomposition, whole, label, halo);
  }
  Field field;
  mpi::agree(comm, [&] {
    if (input.number() == nullptr) {
      field = to_device(build_on_host(builder, input, label, builder.tile(), halo, allowed));
    } else {
      field = make_unset_field(label, builder.tile(), halo);
      fill(field, builder.tile(), *input.number());
    }
  });
  return field;
}

void fill_regions(const Field& field, CoefficientAt region, double value) {
  const Cells cells = field.cells();
  store_terms(
      field.tile(), KOKKOS_LAMBDA(int i, int j) { return region(i, j) != 0 ? value : cells(i, j); },
      cells);
}

void check_used_cells(const FieldBuilder& builder, const Field& field, const FieldInput& input,
                      Allowed allowed, const UnusedCells& unused) {
  mpi::agree(builder.comm, [&] {
    if (const WrongCell wrong = copy_allowed(field.cells(), field, allowed, unused))
      builder.refuse_cell(input, *wrong, allowed);
  });
}

}  // namespace

std::vector<double> centres_of(const Axis& axis, const Range& range) {
  std::vector<double> centres(range.size());
  for (int n = 0; n < range.size(); ++n) centres[n] = axis.centre(range.begin + n);
  return centres;
}

void FieldBuilder::fill_tile(const HostField& field, const FieldInput& input,
                             Allowed allowed) const {
  const WrongCell wrong = blamed_on(input.origin, [&] {
    if (const auto* formula = std::get_if<Formula>(&input.from)) {
      return evaluate_on(*this, field.tile(), *formula, allowed, field.cells());
    }
    if (const auto* array = std::get_if<StoredArray>(&input.from)) {
      arrays.read_tile(*array, config.grid, field);
      if (array->missing) replace_missing(field.cells(), field.tile(), *array->missing);
    } else {
      Kokkos::deep_copy(field.view(), *input.number());
    }
    return for_each_band(
        field.tile(), [&](const Box& band) { return check_cells(band, field.cells(), allowed); });
  });
  if (wrong) refuse_cell(input, *wrong, allowed);
}

void FieldBuilder::refuse_cell(const FieldInput& input, const CellValue& cell,
                               Allowed allowed) const {
  std::string fault = fault_text(config.grid, cell, allowed);
  if (!std::isfinite(cell.value)) fault = with_cause(fault, *this, input, cell.i, cell.j);
  throw Error(Fault::input, input.origin + ": " + fault);
}

Field FieldBuilder::build(const FieldInput& input, const std::string& label, int halo,
                          Allowed allowed, const UnusedCells& unused, double in_regions) const {
  if (!unused.has_cells()) return build_everywhere(*this, input, label, halo, allowed);
  Field field = build_everywhere(*this, input, label, halo, Allowed::anything);
  check_used_cells(*this, field, input, allowed, unused);
  if (in_regions != 0) fill_regions(field, unused.regions.at(), in_regions);
  return field;
}

void FieldBuilder::refill(const Field& field, const FieldInput& input, Allowed allowed,
                          const UnusedCells& unused) const {
  mpi::agree(comm, [&] {
    if (input.number() != nullptr) return fill(field, tile(), *input.number());
    const HostField staged =
        on_host ? to_host(field) : make_host_field("staged", field.tile(), field.halo());
    fill_tile(staged, input, unused.has_cells() ? Allowed::anything : allowed);
    Kokkos::deep_copy(field.view(), staged.view());
  });
  if (unused.has_cells()) check_used_cells(*this, field, input, allowed, unused);
}

void FieldBuilder::check(const FieldInput& input, const UnusedCells& unused) const {
  const auto* formula = std::get_if<Formula>(&input.from);
  if (formula == nullptr || unused.has_cells() || scatters(config)) {
    build(input, "checked", 0, Allowed::finite, unused);
    return;
  }
  mpi::agree(comm, [&] {
    const WrongCell wrong = blamed_on(input.origin, [&] {
      return evaluate_on(*this, tile(), *formula, Allowed::finite, std::nullopt);
    });
    if (wrong) refuse_cell(input, *wrong, Allowed::finite);
  });
}

}  // namespace halolab
