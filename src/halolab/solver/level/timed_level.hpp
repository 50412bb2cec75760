#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "halolab/field/for_each_cell.hpp"
#include "halolab/measure/clock.hpp"
#include "halolab/measure/profile_region.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/timing.hpp"
#include "halolab/names.hpp"

namespace halolab {

// The rows of the table of times. Stages that share a pass over memory share a row.
enum class Work {
  smooth,
  down,
  up,
  up_and_down,
  residual,
  vectors,
  exchange,
  gather,
  forward,
  join,
  backward,
  transpose
};

constexpr auto names(Work) {
  return std::array{"smooth",   "down",   "up",      "up+down", "residual", "vectors",
                    "exchange", "gather", "forward", "join",    "backward", "transpose"};
}

// One such row. Level 0 is the finest.
struct LevelTime {
  int level;
  std::array<int, 2> cells;
  int ranks;  // that hold a tile of the level
  std::string operation;
  mpi::RankSeconds seconds;
};

// What every kind of level has: a grid that is cut into tiles, and an account of its time.
class TimedLevel {
 public:
  TimedLevel(const mpi::Communicator& comm, const Decomposition& tiles, int depth)
      : comm_(comm),
        tiles_(tiles),
        tile_(tiles.tile(comm.rank())),
        depth_(depth),
        label_("level " + std::to_string(depth)) {}

  const mpi::Communicator& comm() const { return comm_; }
  const Decomposition& tiles() const { return tiles_; }
  const Box& tile() const { return tile_; }
  int depth() const { return depth_; }

  double seconds(Work work) const { return seconds_[static_cast<std::size_t>(work)]; }
  void reset_seconds() { seconds_ = {}; }

  template <class Action>
  void timed(Work work, const Action& action) {
    const ProfileRegion level(label_);
    const ProfileRegion operation(name(work));
    comm_.timeline().set_level(depth_);
    const Stopwatch watch;
    action();
    seconds_[static_cast<std::size_t>(work)] += watch.seconds();
    comm_.timeline().set_level(Timeline::no_level);
  }

  template <class Kernels>
  void compute(Work work, const Kernels& kernels) {
    timed(work, [&] {
      const Timeline::Scope scope(comm_.timeline(), Activity::compute);
      kernels();
      // Waiting for a GPU's small kernels would cost more than they do.
      if (tile_.cells() > (1 << 20) || comm_.timeline().on()) finish_kernels();
    });
  }

 private:
  const mpi::Communicator& comm_;
  Decomposition tiles_;
  Box tile_;
  int depth_;
  std::string label_;
  std::array<double, names(Work{}).size()> seconds_{};
};

}  // namespace halolab
