#pragma once

#include <array>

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
};

constexpr auto names(Mode) {
  return std::array{"blocking",    "ssend",   "chain",      "even-odd", "sendrecv", "irecv-send",
                    "nonblocking", "overlap", "persistent", "neighbor", "rma"};
}

// Whether the mode completes on every decomposition without MPI buffering a message.
constexpr bool is_safe(Mode mode) {
  return mode != Mode::blocking && mode != Mode::ssend && mode != Mode::chain;
}

enum class Packing {
  automatic,
  datatype,  // MPI reads and writes the field through subarray types
  buffer,    // Kokkos kernels pack contiguous buffers
};

constexpr auto names(Packing) { return std::array{"auto", "datatype", "buffer"}; }

enum class Corners { without, with };

inline constexpr int max_halo = 32;

class DeadlockWatch;

struct ExchangeOptions {
  Mode mode = Mode::nonblocking;
  Packing packing = Packing::automatic;
  double delay = 0.0;              // seconds by which this rank is late to every exchange
  DeadlockWatch* watch = nullptr;  // told what each exchange waits for; must outlive them
};

}  // namespace halolab
