#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "halolab/exchange/deadlock/cycle.hpp"
#include "halolab/exchange/traffic.hpp"
#include "halolab/input/config.hpp"
#include "halolab/measure/ranking.hpp"
#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/hosts.hpp"
#include "halolab/mpi/timing.hpp"
#include "halolab/solver/model/outcome.hpp"

// Exchange modes side by side, on the input's own problem.
namespace halolab {

inline constexpr std::int64_t usual_compared_iterations = 100;

// An empty list stands for the input's own choice.
struct CompareRequest {
  std::vector<ModeSpec> modes;
  std::vector<TileCounts> tilings;
  bool own_widths_too = false;  // beside those tilings, which are even
  std::vector<int> halos;
  std::vector<Packing> packings;
  int repeats = 15;  // at most
  std::optional<std::int64_t> iterations;
  bool cores_shared = false;
  std::filesystem::path trace;  // of one more solve of each row; empty writes none
};

// Of the time that the ranks spend in a solve. Waiting is all the time in an exchange's MPI calls.
struct Shares {
  double pack = 0.0;
  double wait = 0.0;
  double compute = 0.0;
  double reduce = 0.0;
  double delay = 0.0;
};

struct Measurement {
  Status status = Status::completed;  // of the solve
  std::int64_t iterations = 0;
  std::int64_t exchanges = 0;
  std::uint64_t checksum = 0;
  bool same_bits = true;  // in every repeat, and as in the other rows
  Rounds rounds;          // the solve's seconds
  mpi::Timing solve;
  Estimate per_iteration;
  Estimate per_exchange;
  Shares shares;
  double imbalance = 1.0;       // the most that a rank computes, over the mean
  std::optional<double> ratio;  // to the row that differs only in being nonblocking
  Estimate ratio_to_best;
  int place = 1;             // 1, plus the rows that are surely faster
  bool recommended = false;  // as the fastest row that is safe and right
};

// A way to exchange halos.
struct Choice {
  ModeSpec mode{};
  Decomposition decomposition;
  int halo = 1;
  Packing packing = Packing::automatic;

  bool uneven() const { return !decomposition.is_even(); }  // by the input's own widths
  bool operator==(const Choice&) const = default;
};

struct ComparedRow {
  Choice choice;
  Traffic traffic;
  bool needs_buffering = false;
  Cycle deadlock;
  std::optional<Measurement> measured;  // unless it deadlocked
};

struct Comparison {
  Method method = Method::jacobi;
  mpi::Waiting waiting = mpi::Waiting::block;  // while timing
  std::vector<ComparedRow> rows;               // by place, and deadlocks last
  mpi::Hosts hosts{};
  std::string trace_failure{};  // why the trace could not be written, which must not cost the times

  bool bits_agree() const;
  bool diverged() const;
  // Each is null if there is none.
  const ComparedRow* recommended() const;
  const ComparedRow* find(const Choice& choice) const;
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
