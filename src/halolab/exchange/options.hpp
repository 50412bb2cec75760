#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "halolab/exchange/mode.hpp"
#include "halolab/names.hpp"

namespace halolab {

enum class Packing {
  automatic,
  datatype,  // MPI reads and writes the field through subarray types
  buffer,    // Kokkos kernels pack contiguous buffers
};

constexpr auto names(Packing) { return std::array{"auto", "datatype", "buffer"}; }

// How the ghost cells in a tile's corners get their values.
enum class Corners {
  automatic,
  messages,  // each from its diagonal neighbour
  phases,    // the mode runs for left and right, and then for bottom and top with the ghost columns
};

constexpr auto names(Corners) { return std::array{"auto", "messages", "phases"}; }

// The ghost cells that a stencil reads.
enum class Ghosts { without_corners, with_corners };

inline constexpr int max_halo = 32;

// A network that is not there.
struct SimulatedLatency {
  double seconds = 0.0;       // that every message takes at least
  double clock_offset = 0.0;  // by which this rank's clock is ahead of rank 0's
};

class DeadlockWatch;

struct ExchangeOptions {
  ModeSpec mode{};
  Packing packing = Packing::automatic;
  Corners corners = Corners::automatic;
  double delay = 0.0;               // seconds by which this rank is late to every exchange
  DeadlockWatch* watch = nullptr;   // told what each exchange waits for; must outlive them
  std::int64_t* count = nullptr;    // goes up by one with each exchange
  std::optional<bool> gpu_aware{};  // whether MPI gets device memory; if empty, MPI is asked
  SimulatedLatency latency{};
  // In place of MPI's own: standard sends of more bytes are synchronous, and the others buffered.
  std::optional<std::int64_t> eager_limit{};
  // Without this or a watch, an unsafe mode is tried out first, and refused if it deadlocks.
  bool may_hang = false;
  // Even in a GPU build, the arrays lie in the host's memory, and the host packs them.
  bool has_host_arrays = false;
};

}  // namespace halolab
