#include "halolab/problem/input_regions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "halolab/input/expression.hpp"
#include "halolab/input/spelling.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/problem/input_fields.hpp"
#include "halolab/problem/region_faces.hpp"

namespace halolab {
namespace {

// A field that is read only in some cells, outside which it may be anything.
class SparseValues {
 public:
  explicit SparseValues(const FieldBuilder& builder) : builder_(builder) {}

  void turn_to(const FieldInput& input) {
    input_ = &input;
    expression_.reset();
    const auto* formula = std::get_if<Formula>(&input.from);
    if (formula != nullptr && formula->data.empty())
      expression_.emplace(formula->text, builder_.config.constants);
    if (input.number() != nullptr || expression_) return;
    const auto* array = std::get_if<StoredArray>(&input.from);
    if (array != nullptr && *array == array_) return;  // many regions may share one
    if (stored_.data() == nullptr) stored_ = make_host_field("region values", builder_.tile(), 0);
    array_ = array != nullptr ? std::optional(*array) : std::nullopt;
    builder_.fill_tile(stored_, input, Allowed::anything);
  }

  double at(int i, int j) {
    const Grid& grid = builder_.config.grid;
    const double value = input_->number() != nullptr ? *input_->number()
                         : expression_ ? (*expression_)(grid.x.centre(i), grid.y.centre(j))
                                       : stored_.cells()(i, j);
    if (!std::isfinite(value)) builder_.refuse_cell(*input_, {i, j, value}, Allowed::finite);
    return value;
  }

 private:
  const FieldBuilder& builder_;
  const FieldInput* input_ = nullptr;
  std::optional<Expression> expression_;
  std::optional<StoredArray> array_;
  HostField stored_;
};

// Returns how many cells each region has in the tile.
std::vector<std::int64_t> mark_regions(const FieldBuilder& builder, Cells numbers, Cells held) {
  const Config& config = builder.config;
  const Box tile = builder.tile();
  const HostField mask = make_host_field("where", tile, 0);
  SparseValues values(builder);
  std::vector<std::int64_t> counts;
  for (const RegionInput& region : config.regions) {
    builder.fill_tile(mask, region.where, Allowed::finite);
    values.turn_to(region.value);
    std::int64_t& count = counts.emplace_back();
    for (int j = tile.y.begin; j < tile.y.end; ++j) {
      const double* const inside = &mask.cells()(0, j);
      // Counting vectorises, and most rows have nothing.
      if (std::count(inside + tile.x.begin, inside + tile.x.end, 0.0) == tile.x.size()) continue;
      for (int i = tile.x.begin; i < tile.x.end; ++i) {
        if (inside[i] == 0) continue;
        if (const auto other = static_cast<int>(numbers(i, j)); other != 0) {
          throw Error(
              Fault::input,
              fmt::format("{}: overlaps the region {} in {}", region.where.origin,
                          in_quotes(config.regions[other - 1].name), cell_text(config.grid, i, j)));
        }
        numbers(i, j) = static_cast<double>(counts.size());
        held(i, j) = values.at(i, j);
        ++count;
      }
    }
  }
  return counts;
}

}  // namespace

void build_regions(const FieldBuilder& builder, int halo, Problem& problem) {
  const mpi::Communicator& comm = builder.comm;
  const Config& config = builder.config;
  if (config.regions.empty()) return;
  std::vector<std::int64_t> counts;
  mpi::agree(comm, [&] {
    const HostField numbers = make_host_field("regions", builder.tile(), halo);
    const HostField held = make_host_field("held", builder.tile(), halo);
    Kokkos::deep_copy(held.view(), std::numeric_limits<double>::quiet_NaN());
    counts = mark_regions(builder, numbers.cells(), held.cells());
    problem.equation.region.field = to_device(numbers);
    problem.forcing.held = to_device(held);
  });
  problem.equation.regions = static_cast<int>(counts.size());
  for (const RegionInput& region : config.regions) {
    problem.equation.held_at.push_back(region.held_at);
    problem.equation.region_names.push_back("regions." + region.name);
  }
  problem.forcing.on_region_face = values_on_region_faces(config);
  comm.allreduce(counts.data(), problem.equation.regions, MPI_INT64_T, MPI_SUM);
  const auto empty = std::find(counts.begin(), counts.end(), 0);
  if (empty == counts.end()) return;
  throw SharedError(Fault::input, fmt::format("{}: is 0 at the centre of every cell, so the region "
                                              "is empty; the cells are {:g} by {:g}",
                                              config.regions[empty - counts.begin()].where.origin,
                                              config.grid.x.spacing(), config.grid.y.spacing()));
}

}  // namespace halolab
