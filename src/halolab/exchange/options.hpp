#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "halolab/names.hpp"

namespace halolab {

enum class Mode {
  blocking,
  ssend,
  chain,
  even_odd,
  sendrecv,
  irecv_send,
  nonblocking,
  overlap,
  persistent,
  neighbor,
  rma,
  shared,
};

constexpr auto names(Mode) {
  return std::array{"blocking",    "ssend",   "chain",      "even-odd", "sendrecv", "irecv-send",
                    "nonblocking", "overlap", "persistent", "neighbor", "rma",      "shared"};
}

inline constexpr auto all_modes = [] {
  std::array<Mode, names(Mode{}).size()> modes{};
  for (std::size_t n = 0; n < modes.size(); ++n) modes[n] = static_cast<Mode>(n);
  return modes;
}();

// Whether the mode completes on every decomposition without MPI buffering a message.
constexpr bool is_safe(Mode mode) {
  return mode != Mode::blocking && mode != Mode::ssend && mode != Mode::chain;
}

// Whether making an exchanger takes collective calls, which have no nonblocking forms.
constexpr bool has_collective_setup(Mode mode) {
  return mode == Mode::neighbor || mode == Mode::rma || mode == Mode::shared;
}

enum class Packing {
  automatic,
  datatype,  // MPI reads and writes the field through subarray types
  buffer,    // Kokkos kernels pack contiguous buffers
};

constexpr auto names(Packing) { return std::array{"auto", "datatype", "buffer"}; }

enum class Corners { without, with };

inline constexpr int max_halo = 32;

// `shared` sends longer edges as messages: its two copies would outweigh the calls that it saves.
inline constexpr std::int64_t largest_shared_bytes = 4096;

// A network that is not there.
struct SimulatedLatency {
  double seconds = 0.0;       // that every message takes at least
  double clock_offset = 0.0;  // by which this rank's clock is ahead of rank 0's
};

class DeadlockWatch;

struct ExchangeOptions {
  Mode mode = Mode::nonblocking;
  Packing packing = Packing::automatic;
  double delay = 0.0;               // seconds by which this rank is late to every exchange
  DeadlockWatch* watch = nullptr;   // told what each exchange waits for; must outlive them
  std::int64_t* count = nullptr;    // goes up by one with each exchange
  std::optional<bool> gpu_aware{};  // whether MPI gets device memory; if empty, MPI is asked
  SimulatedLatency latency{};
  // Without this or a watch, an unsafe mode is tried out first, and refused if it deadlocks.
  bool may_hang = false;
};

}  // namespace halolab
