#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "halolab/exchange/deadlock/cycle.hpp"
#include "halolab/exchange/traffic.hpp"
#include "halolab/io/trace.hpp"
#include "halolab/measure/ranking.hpp"
#include "halolab/mpi/hosts.hpp"
#include "workloads/workload.hpp"

// Exchange modes side by side, on the input's own workload.
namespace halolab::app {

// An empty list stands for the input's own choice.
struct CompareRequest {
  std::vector<ModeSpec> modes;
  std::vector<TileCounts> tilings;
  bool own_widths_too = false;  // beside those tilings, which are even
  std::vector<int> halos;
  std::vector<Packing> packings;
  std::vector<Corners> corners;
  int repeats = 15;  // at most
  std::optional<std::int64_t> iterations;
  bool cores_shared = false;
  std::filesystem::path trace;  // of one more trial of each row; empty writes none
};

// Of the time that the ranks spend in a trial. Waiting is all the time in an exchange's MPI calls.
struct Shares {
  double pack = 0.0;
  double wait = 0.0;
  double compute = 0.0;
  double reduce = 0.0;
  double delay = 0.0;
};

struct Measurement : Ending {
  std::int64_t exchanges = 0;
  Rounds rounds{};  // the seconds of each trial
  Shares shares{};
  bool same_bits = true;  // in every repeat, and as in the other rows
  mpi::Timing solve{};
  Estimate per_iteration{};
  Estimate per_exchange{};
  double imbalance = 1.0;         // the most that a rank computes, over the mean
  std::optional<double> ratio{};  // to the row that differs only in being nonblocking
  Estimate ratio_to_best{};
  int place = 1;             // 1, plus the rows that are surely faster
  bool recommended = false;  // as the fastest row that is safe and right
};

// A way to exchange halos.
struct Choice {
  ModeSpec mode{};
  Decomposition decomposition;
  int halo = 1;
  Packing packing = Packing::automatic;
  Corners corners = Corners::messages;  // as really used

  // The choice that these options come to.
  static Choice of(const Workload& workload, const Distribution& distribution);
  Distribution applied_to(ExchangeOptions options) const;
  bool uneven() const { return !decomposition.is_even(); }  // by the input's own widths
  bool operator==(const Choice&) const = default;
};

struct ComparedRow {
  Choice choice;
  Traffic traffic;
  bool needs_buffering = false;
  Cycle deadlock{};
  std::optional<Measurement> measured{};  // unless it deadlocked
};

struct Comparison {
  std::string label{};  // of what was timed
  std::string setting_to_match{};
  int repeats = 0;
  bool names_corners = false;                  // since the input or a flag did
  mpi::Waiting waiting = mpi::Waiting::block;  // while timing
  mpi::Hosts hosts{};
  std::vector<ComparedRow> rows{};             // by place, and deadlocks last
  std::optional<std::string> trace_failure{};  // which must not cost the times

  // Fills in what depends on the other rows: agreement of bits, ratios and places. Then sorts them.
  void relate_rows();

  // Each of these three is null if there is no such row.
  const ComparedRow* first_measured(const std::function<bool(const ComparedRow&)>& holds) const;
  const ComparedRow* find(const Choice& choice) const;
  const ComparedRow* recommended() const {
    return first_measured([](const auto& row) { return row.measured->recommended; });
  }
  bool bits_agree() const {
    return !first_measured([](const auto& row) { return !row.measured->same_bits; });
  }
  bool diverged() const {
    return first_measured([](const auto& row) { return row.measured->status == Status::diverged; });
  }
};

// Collective, and the same on all ranks.
Comparison compare(const Job& job, const Workload& workload, CompareRequest request);

// The input, as read for one decomposition.
struct TiledInput {
  Distribution widest;
  MakeTrial make_trial{};
};

// One trial, the same on all ranks. After a deadlock, only the cycle means anything.
struct Sample {
  Cycle deadlock;
  Ending ending;
  std::int64_t exchanges = 0;
  mpi::RankSeconds solve;
  Shares seconds;           // of a mean rank
  double exchanging = 0.0;  // the most seconds that a rank packs and waits
  double imbalance = 1.0;
};

// Collective. Sets a trial up, which is not timed, and runs it. Without `patience`, nothing looks
// for a deadlock. The caller ends the section that this starts in a trace.
Sample take_sample(mpi::Communicator& comm, const TiledInput& input, const Choice& choice,
                   std::optional<double> patience, const Trace* trace);

Rounds rounds_of(const std::vector<Sample>& samples);
// Leaves the ratios and the place to `relate_rows`.
Measurement measurement_of(const std::vector<Sample>& samples);

// What a slower row spends most of its extra time on.
struct Loss {
  std::string cause;  // as in "waiting for messages"
  double seconds;     // an iteration, beyond those of the faster row
};

Loss main_loss(const ComparedRow& slower, const ComparedRow& faster);

// What a comparison comes to. The rows belong to it.
struct CompareVerdict {
  const ComparedRow* best = nullptr;
  std::vector<const ComparedRow*> tied;  // the other safe rows in its place
  // The input's own choice, with the halo that `run` would use if that was timed.
  const ComparedRow* own = nullptr;
  // A row to explain the best one's lead by: the input's own, or else the slowest.
  const ComparedRow* beaten = nullptr;
};

// Its `best` is null, and the rest empty, if no row can be recommended. Needs no MPI.
CompareVerdict verdict_on(const Comparison& comparison, const Workload& workload);

// What tells a row from the others.
std::string layout_text(const Choice& choice);  // "2x1", or "2x1*" if the tiles are uneven
std::string choice_text(const Choice& choice);  // "overlap 4x2 halo 8"

std::string comparison_text(const Config& config, const Comparison& comparison);
// Which row to use, as TOML; how much it gains; and why.
std::string verdict_text(const Workload& workload, const Comparison& comparison);
Json comparison_report(const Config& config, const Comparison& comparison);

}  // namespace halolab::app
