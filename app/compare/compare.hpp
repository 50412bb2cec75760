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
  bool own_tiles_too = false;  // if they fit the job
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

// One trial, the same on all ranks. After a deadlock, only the cycle means anything.
struct Sample {
  int round = 0;  // of those that count, from 0
  Cycle deadlock{};
  Ending ending{};
  std::int64_t exchanges = 0;
  mpi::RankSeconds trial{};
  Shares seconds{};         // of a mean rank
  double exchanging = 0.0;  // the most seconds that a rank packs and waits
  double bare_exchange = 0.0;
  double imbalance = 1.0;
};

struct Measurement : Ending {
  std::int64_t exchanges = 0;
  std::vector<Sample> samples{};
  Shares shares{};
  bool same_bits = true;  // in every repeat, and as in the other rows
  mpi::Timing trial{};
  Estimate per_iteration{};
  Estimate per_exchange{};        // amid the iterations, where it includes waiting for slower ranks
  Estimate per_bare_exchange{};   // in a loop of nothing else
  double imbalance = 1.0;         // the most that a rank computes, over the mean
  std::optional<double> ratio{};  // to the row that differs only in being nonblocking
  Estimate ratio_to_best{};       // which is the fastest row that is safe and right
  int place = 1;
  bool recommended = false;

  Rounds rounds(const std::function<double(const Sample&)>& seconds) const;
  Rounds rounds() const {
    return rounds([](const Sample& sample) { return sample.trial.slowest; });
  }
  Rounds bare_rounds() const { return rounds(&Sample::bare_exchange); }
};

// Leaves the ratios and the place to `relate_rows`.
Measurement measurement_of(const std::vector<Sample>& samples);

// A way to exchange halos.
struct Choice {
  ModeSpec mode{};
  Decomposition decomposition;
  int halo = 1;
  Packing packing = Packing::automatic;
  Corners corners = Corners::messages;  // as really used
  Halo widths = halo;                   // which differ from it if the input has a pair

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
  int changes = 0;  // how many of the input's settings it would replace
  Cycle deadlock{};
  std::optional<Measurement> measured{};  // unless it deadlocked

  bool is_own_choice() const { return changes == 0; }
  bool is_safe_and_right() const;
};

struct Comparison {
  std::string label{};  // of what was timed
  std::string iteration_noun{};
  std::string setting_to_match{};
  bool imitates_code = false;  // as a [workload] does, whose computation is only a stand-in
  int repeats = 0;
  bool names_tiles = true;                     // unless the rows have only the stand-in's own
  bool names_halo = false;                     // since the input did, or the rows differ in it
  bool names_corners = false;                  // since the input or a flag did
  mpi::Waiting waiting = mpi::Waiting::block;  // while timing
  mpi::Hosts hosts{};
  std::vector<ComparedRow> rows{};             // by place, and deadlocks last
  std::optional<std::string> trace_failure{};  // which must not cost the times

  // Fills in what depends on the other rows: agreement of bits, ratios, places and the
  // recommendation. Then sorts them.
  void relate_rows();

  // Whether the bare exchange decides against a row, where whole trials cannot. It does only for
  // imitated code, which shares nothing else with the real one, and between halos of one width.
  bool loses_bare_exchange(const ComparedRow& row, const ComparedRow& other) const;

  // Each of these four is null if there is no such row.
  const ComparedRow* first_measured(const std::function<bool(const ComparedRow&)>& holds) const;
  const ComparedRow* find(const Choice& choice) const;
  const ComparedRow* own_choice() const;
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

// Collective. Every decomposition is checked, and all of them together must fit, before any is
// read.
std::vector<TiledInput> read_tiled_inputs(const mpi::Communicator& comm, const Workload& timed,
                                          const CompareRequest& request);
// Collective. Adds a row for each combination that the request has on these tiles.
void add_rows(const Job& job, const Workload& timed, const CompareRequest& request,
              const Decomposition& tiles, Comparison& comparison);
// Once there are all rows: fills in `names_tiles`, `names_halo`, and each row's `changes`.
void count_changes(const Workload& own, const Workload& timed, Comparison& comparison);

// Collective. Sets a trial up, which is not timed, and runs it. Without `patience`, nothing looks
// for a deadlock. The caller ends the section that this starts in a trace.
Sample take_sample(mpi::Communicator& comm, const TiledInput& input, const Choice& choice,
                   std::optional<double> patience, const Trace* trace);

// What a slower row spends most of its extra time on.
struct Loss {
  std::string cause;  // as in "waiting for messages"
  double seconds;     // an iteration, beyond those of the faster row
};

// Nothing, unless both the whole difference and that part of it are more than noise.
std::optional<Loss> main_loss(const ComparedRow& slower, const ComparedRow& faster);

// What a comparison comes to. The rows belong to it.
struct CompareVerdict {
  const ComparedRow* recommended = nullptr;
  std::vector<const ComparedRow*> tied;  // the other safe rows that do not surely lose to it
  const ComparedRow* own = nullptr;
  // The row against which the user wants it explained: the input's own, or the only other one.
  const ComparedRow* rival = nullptr;
};

// All is empty if no row can be recommended.
CompareVerdict verdict_on(const Comparison& comparison);

// What tells a row from the others.
std::string layout_text(const Choice& choice);  // "2x1", or "2x1*" if the tiles are uneven
std::string choice_text(const Choice& choice);  // "overlap 4x2 halo 8"

std::string comparison_text(const Config& config, const Comparison& comparison);
// Which row to use, as TOML; how much it gains; and why.
std::string verdict_text(const Workload& workload, const Comparison& comparison);
Json comparison_report(const Config& config, const Comparison& comparison);

}  // namespace halolab::app
