#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "halolab/exchange/deadlock.hpp"
#include "halolab/input/config.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/timing.hpp"
#include "halolab/solver/outcome.hpp"

// Exchange modes side by side, on the input's own problem.
namespace halolab {

inline constexpr std::int64_t usual_compared_iterations = 100;

struct CompareRequest {
  std::vector<Mode> modes;
  std::vector<TileCounts> tilings;  // none means the input's own
  int repeats = 7;
  std::optional<std::int64_t> iterations;
  bool cores_shared = false;
  std::filesystem::path trace;  // of each row's last repeat; empty writes none
};

// Of the time that the ranks spend in a solve. Waiting is all the time in an exchange's MPI calls.
struct Shares {
  double pack = 0.0;
  double wait = 0.0;
  double compute = 0.0;
  double reduce = 0.0;
};

struct Measurement {
  Status status = Status::completed;  // of the solve
  std::int64_t iterations = 0;
  std::uint64_t checksum = 0;
  bool same_bits = true;  // in every repeat, and as in the other rows
  mpi::Timing solve;
  Estimate per_iteration;
  Estimate per_exchange;
  Shares shares;
  double imbalance = 1.0;       // the most that a rank computes, over the mean
  std::optional<double> ratio;  // of the solve, to nonblocking's on the same tiles
  int place = 1;                // shared by rows whose intervals overlap
};

// One mode on one decomposition.
struct ComparedRow {
  Mode mode = Mode::nonblocking;
  Decomposition decomposition;
  int halo = 1;
  std::int64_t largest_message = 0;  // bytes
  bool needs_buffering = false;
  Cycle deadlock;
  std::optional<Measurement> measured;  // unless it deadlocked
};

struct Comparison {
  Method method = Method::jacobi;
  mpi::Waiting waiting = mpi::Waiting::block;  // while timing
  std::vector<ComparedRow> rows;

  bool bits_agree() const;
};

struct CompareListener {
  std::function<void(const ComparedRow&)> tried;  // on all ranks, after a row's polling trial
  // From the watchdog's thread, if a mode that completed its trial hangs in the real calls.
  std::function<void(const ComparedRow&, const Wait&)> suspected;
};

// Collective, and the same on all ranks.
Comparison compare(mpi::Communicator& comm, const Config& input, const CompareRequest& request,
                   const CompareListener& listener);

}  // namespace halolab
