#include "workloads/stencil/fields.hpp"

#include <algorithm>
#include <utility>

#include "workloads/stencil/kernels.hpp"

namespace halolab::app {

std::vector<Offset> quadrant_of(const WorkloadConfig& table) {
  std::vector<Offset> points;
  for (int y = 0; y <= (table.stencil == StencilShape::box ? table.radius : 0); ++y) {
    for (int x = 1; x <= table.radius; ++x) points.push_back({x, y});
  }
  return points;
}

// Calls `work(group, old_values)`, with the values as integers of their size.
template <class Work>
void StencilFields::for_each_group(const Work& work) const {
  for (const Placed& placed : groups_) {
    const auto work_in = [&]<class Word>(Word) {
      work(placed, GroupValues<Word>{reinterpret_cast<Word*>(bytes_of(old_) + placed.origin),
                                     stored_, placed.group.levels, placed.first_field,
                                     placed.field_bytes / placed.group.value_bytes()});
    };
    placed.group.type == ValueType::float32 ? work_in(std::uint32_t{}) : work_in(std::uint64_t{});
  }
}

// Rows are not padded, as they seldom are in users' codes. Each field starts on a cache line.
StencilFields::StencilFields(const WorkloadConfig& table, const Box& tile, const Halo& halo,
                             std::vector<CellRun> runs)
    : tile_(tile),
      stored_(stored_cells(tile, halo, table.radius)),
      quadrant_(to_device(make_array("stencil", quadrant_of(table)))),
      runs_(std::move(runs)),
      runs_on_device_(to_device(make_array("active cells", runs_))) {
  constexpr std::ptrdiff_t line_bytes = 64;
  std::ptrdiff_t bytes = 0;
  int fields = 0;
  for (const FieldGroup& group : table.fields) {
    const std::ptrdiff_t pitch = std::ptrdiff_t{stored_.x.size()} * group.cell_bytes();
    const std::ptrdiff_t lines = (pitch * stored_.y.size() + line_bytes - 1) / line_bytes;
    groups_.push_back({group, fields, bytes, lines * line_bytes, pitch});
    bytes += group.count * lines * line_bytes;
    fields += group.count;
  }
  const Box exchanged = tile.grown(halo);
  for (const int block : {0, 1}) {
    blocks_[block] = make_unset_array<std::uint64_t, Memory>("workload", bytes / 8);
    Kokkos::deep_copy(blocks_[block], 0);
    for (const Placed& placed : groups_) {
      std::byte* const first =
          bytes_of(block) + placed.origin + (exchanged.y.begin - stored_.y.begin) * placed.pitch +
          std::ptrdiff_t{exchanged.x.begin - stored_.x.begin} * placed.group.cell_bytes();
      for (int field = 0; field < placed.group.count; ++field)
        arrays_[block].push_back({first + field * placed.field_bytes, placed.pitch});
    }
  }
  for_each_group([&]<class Word>(const Placed& placed, const GroupValues<Word>& values) {
    for_each_run("halolab::workload::start", placed.group, tile_, FirstValues<Word>{values});
  });
}

std::vector<Layout> StencilFields::layouts(const Pattern& pattern, int rank) const {
  std::vector<Layout> all;
  for (const Placed& placed : groups_) {
    Layout layout = layout_of_tile(pattern, rank, {placed.group.cell_bytes(), pattern.halo});
    layout.pitch = placed.pitch;
    for (int field = 0; field < placed.group.count; ++field) {
      layout.origin = arrays()[all.size()].first - arrays()[0].first;
      all.push_back(layout);
    }
  }
  return all;
}

std::span<const CellRun> StencilFields::runs_in(const Range& rows) const {
  const auto first_from = [&](int row) {
    return std::partition_point(runs_.begin(), runs_.end(),
                                [row](const CellRun& run) { return run.row < row; });
  };
  return {first_from(rows.begin), first_from(std::max(rows.begin, rows.end))};
}

template <class Body>
void StencilFields::for_each_run(const char* label, const FieldGroup& group, const Box& box,
                                 const Body& body) const {
  const std::span<const CellRun> runs = runs_in(box.y);
  RunLoop<Body>{runs_on_device_.data() + (runs.data() - runs_.data()),
                static_cast<int>(runs.size()), box.x, body}
      .launch(label, group);
}

void StencilFields::step(const Box& box) const {
  for_each_group([&]<class Word>(const Placed& placed, const GroupValues<Word>& old_values) {
    Word* const new_first = reinterpret_cast<Word*>(bytes_of(1 - old_) + placed.origin);
    for_each_run(
        "halolab::workload::step", placed.group, box,
        Mixture<Word>{old_values, new_first, quadrant_.data(), static_cast<int>(quadrant_.size())});
  });
}

std::int64_t StencilFields::active_cells(const Box& box) const {
  std::int64_t cells = 0;
  for (const CellRun& run : runs_in(box.y)) cells += run.x.within(box.x).size();
  return cells;
}

std::uint64_t StencilFields::checksum() const {
  std::uint64_t sum = 0;
  for_each_group([&](const Placed& placed, const auto& values) {
    for (int field = 0; field < placed.group.count; ++field)
      sum += checksum_of(values, field, tile_);
  });
  return sum;
}

mpi::Located StencilFields::largest(int nx) const {
  mpi::Located found;
  for_each_group([&](const Placed& placed, const auto& values) {
    if (placed.first_field == 0) found = largest_of(values, tile_, nx);
  });
  return found;
}

}  // namespace halolab::app
