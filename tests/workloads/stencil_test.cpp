// A stencil code on any tiles, against plain loops over the whole grid.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <climits>
#include <map>

#include "halolab/exchange/transport.hpp"
#include "halolab/field/hash.hpp"
#include "support/random.hpp"
#include "support/world.hpp"
#include "workloads/stencil/stepper.hpp"

namespace halolab::app {
namespace {

using testing::Random;
using testing::world;

struct Case {
  Config config;
  Decomposition tiles;
  std::vector<std::vector<bool>> sea;  // by row and column

  const WorkloadConfig& table() const { return config.workload.value(); }
  int nx() const { return tiles.x.cells(); }
  int ny() const { return tiles.y.cells(); }
};

// One level of one field.
template <class Word>
std::uint64_t plain_checksum(const Case& example, int field, int level) {
  const auto key = [&](int i, int j) {
    return scrambled(hash_of_cell(i, j) + (std::uint64_t(field) << 32U) + level);
  };
  std::vector values(example.ny(), std::vector<Word>(example.nx()));
  const auto each_active_cell = [&](const auto& work) {
    for (int j = 0; j < example.ny(); ++j) {
      for (int i = 0; i < example.nx(); ++i) {
        if (example.sea[j][i]) work(i, j);
      }
    }
  };
  each_active_cell([&](int i, int j) { values[j][i] = static_cast<Word>(key(i, j)); });
  const int radius = example.table().radius;
  for (int step = 0; step < example.table().steps; ++step) {
    const auto old = [&, values](int i, int j) -> Word {
      if (example.tiles.x.periodic()) i = wrapped(i, example.nx());
      if (example.tiles.y.periodic()) j = wrapped(j, example.ny());
      return example.tiles.box().contains(i, j) ? values[j][i] : 0;
    };
    each_active_cell([&](int i, int j) {
      Word& value = values[j][i];
      int points = 0;
      for (int b = 0; b <= (example.table().stencil == StencilShape::box ? radius : 0); ++b) {
        for (int a = 1; a <= radius; ++a) {
          value = (value + old(i + a, j + b)) ^ old(i - b, j + a);
          value += old(i + b, j - a) - old(i - a, j - b);
          if (++points % 3 == 0) value = std::rotl(value, 13);
        }
      }
      if (points % 3 != 0) value = std::rotl(value, 13);
    });
  }
  std::uint64_t sum = 0;
  each_active_cell([&](int i, int j) { sum += (key(i, j) | 1U) * scrambled(values[j][i]); });
  return sum;
}

std::uint64_t plain_checksum(const Case& example) {
  std::uint64_t sum = 0;
  int field = 0;
  for (const FieldGroup& group : example.table().fields) {
    for (const int end = field + group.count; field < end; ++field) {
      for (int level = 0; level < group.levels; ++level) {
        sum += group.type == ValueType::float32
                   ? plain_checksum<std::uint32_t>(example, field, level)
                   : plain_checksum<std::uint64_t>(example, field, level);
      }
    }
  }
  return sum;
}

// Tiles of 2 * radius cells or a few more. Those beyond the number of ranks are all land.
Case random_case(Random& random) {
  WorkloadConfig table{.steps = random.between(1, 5),
                       .stencil = random.coin() ? StencilShape::star : StencilShape::box,
                       .radius = random.between(1, 2),
                       .reduce_every = random.between(0, 2)};
  for (int groups = random.between(1, 2); groups > 0; --groups) {
    table.fields.push_back({random.between(1, 2), random.one_of(std::array{1, 1, 3}),
                            random.coin() ? ValueType::float32 : ValueType::float64});
  }
  const int px = random.between(1, std::min(world().size() + 1, 4));
  const int py = (world().size() - 1) / px + random.between(1, 2);
  const auto axis = [&](int tiles) {
    std::vector<int> widths(tiles);
    for (int& width : widths) width = 2 * table.radius + random.between(0, 3);
    return Partition::of_widths(widths, random.coin());
  };
  const RankMap shuffled = random.rank_map(px * py);
  std::vector<int> rank_at;
  for (int place = 0; place < px * py; ++place)
    rank_at.push_back(shuffled.rank_at(place) < world().size() ? shuffled.rank_at(place) : no_rank);
  Case example{{}, {axis(px), axis(py), RankMap(rank_at)}, {}};
  example.config.workload = table;
  example.sea.assign(example.ny(), std::vector<bool>(example.nx()));
  for (int j = 0; j < example.ny(); ++j) {
    for (int i = 0; i < example.nx(); ++i)
      example.sea[j][i] = example.tiles.owner_of_cell(i, j) != no_rank && random.between(0, 7) > 0;
  }
  return example;
}

std::shared_ptr<const ActiveCells> sea_of(const Case& example) {
  std::vector<CellRun> runs;
  for (int j = 0; j < example.ny(); ++j) {
    for (int i = 0; i < example.nx(); ++i) {
      if (!example.sea[j][i]) continue;
      if (i == 0 || !example.sea[j][i - 1]) runs.push_back({j, {i, i}});
      ++runs.back().x.end;
    }
  }
  return std::make_shared<ActiveCells>(example.tiles.box(), runs);
}

void check_random_case(Random& random, Mode mode, Corners corners) {
  Case example = random_case(random);
  const auto width_along = [&](const Partition& axis) {
    const bool has_neighbours = axis.tiles() > 1 || axis.periodic();
    return example.table().radius * random.between(has_neighbours ? 1 : 0, 2);
  };
  Halo halo{width_along(example.tiles.x), width_along(example.tiles.y)};
  if (halo == 0) halo = example.table().radius;
  example.config.decomposition.unequal_halo = {halo, ""};
  const Packing packing =
      random.one_of(std::array{Packing::automatic, Packing::datatype, Packing::buffer});
  SCOPED_TRACE(fmt::format("{}, {}, {}: {}x{} tiles, halo {}x{}", name(mode), name(corners),
                           name(packing), example.tiles.x.tiles(), example.tiles.y.tiles(), halo.x,
                           halo.y));
  const StencilCode code(example.config, sea_of(example));
  const Distribution distribution{
      example.tiles,
      code.halo(example.tiles, mode, code.config().decomposition.halo),
      {.mode = mode, .packing = packing, .corners = corners, .may_hang = true}};
  Stepper stepper(world(), code, distribution);
  stepper.iterate({});
  const Ending ending = stepper.ending();
  EXPECT_EQ(ending.status, Status::completed);
  EXPECT_EQ(ending.checksum, plain_checksum(example));
  if (const auto& largest = stepper.largest()) {
    EXPECT_TRUE(example.sea[largest->index / example.nx()][largest->index % example.nx()]);
  }
}

TEST(StencilCode, HasTheChecksumOfPlainLoopsOnAnyTilesInEveryMode) {
  Random random(25);
  for (const Mode mode : all_modes()) {
    if (mode == Mode::ssend) continue;  // it always deadlocks
    // On shared cores, making a window or a communicator costs every rank a time slice.
    const bool spins = ModeSpec(mode).transport().has_collective_setup && world().oversubscribed();
    for (int n = 0; n < (spins ? 3 : 12); ++n) {
      for (const Corners corners : {Corners::automatic, Corners::messages, Corners::phases})
        check_random_case(random, mode, corners);
    }
  }
}

// Rows longer than the kernel's pieces, and enough of them for threads.
TEST(StencilCode, HasTheChecksumOfPlainLoopsOnLongRows) {
  Case example{
      {}, {Partition::even(1100, 1, true), Partition::even(24, world().size(), false)}, {}};
  example.config.workload = {.steps = 2, .radius = 4, .fields = {{1, 2, ValueType::float32}}};
  example.sea.assign(example.ny(), std::vector(example.nx(), true));
  const StencilCode code(example.config, std::make_shared<ActiveCells>(example.tiles.box()));
  const Distribution distribution{example.tiles, 4, {.mode = Mode::overlap}};
  Stepper stepper(world(), code, distribution);
  stepper.iterate({});
  EXPECT_EQ(stepper.ending().checksum, plain_checksum(example));
}

// Every tiling is tried here, and only a few by the search.
TEST(StencilCode, ChoosesTilesThatFitAndAreNearlyTheLeastWork) {
  Random random(26);
  for (int n = 0; n < 30; ++n) {
    const Case example = random_case(random);
    Config config = example.config;
    config.grid = {{example.nx()}, {example.ny()}};
    config.workload.value().radius = 1;
    const StencilCode code(config, sea_of(example));
    const int ranks = random.between(1, 12);
    const auto active_tiles = [&](const Decomposition& tiles) {
      std::map<std::pair<int, int>, int> cells;
      for (int j = 0; j < example.ny(); ++j) {
        for (int i = 0; i < example.nx(); ++i) {
          if (example.sea[j][i]) ++cells[{tiles.x.tile_of_cell(i), tiles.y.tile_of_cell(j)}];
        }
      }
      return cells;
    };
    const auto with_halo = [&](const Decomposition& tiles) {
      int busiest = 0;
      for (const auto& [tile, cells] : active_tiles(tiles)) busiest = std::max(busiest, cells);
      return busiest + 2 * std::min(tiles.x.tiles() - 1, 2) * tiles.y.widest() +
             2 * std::min(tiles.y.tiles() - 1, 2) * tiles.x.widest();
    };
    std::optional<int> smallest;
    for (int px = 1; px <= example.nx(); ++px) {
      for (int py = (ranks - 1) / px + 1; py <= example.ny(); ++py) {
        const Decomposition tiles{Partition::even(example.nx(), px, false),
                                  Partition::even(example.ny(), py, false)};
        if (std::ssize(active_tiles(tiles)) <= ranks)
          smallest = std::min(smallest.value_or(INT_MAX), with_halo(tiles));
      }
    }
    if (!smallest) {
      EXPECT_THROW(code.decompose({}, ranks, {}), Error);
      continue;
    }
    const TileRequest by_nodes{.placement = TilePlacement::nodes};
    const Decomposition chosen = code.decompose(by_nodes, ranks, Nodes::filled(ranks, 2));
    ASSERT_EQ(chosen.ranks(), ranks);
    for (const auto& [tile, cells] : active_tiles(chosen))
      EXPECT_FALSE(chosen.is_dropped({tile.first, tile.second}));
    for (int rank = 0; rank < ranks; ++rank) EXPECT_EQ(chosen.rank_of(chosen.place(rank)), rank);
    EXPECT_LE(with_halo(chosen), 1.15 * *smallest);
  }
}

}  // namespace
}  // namespace halolab::app
