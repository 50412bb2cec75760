#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "halolab/exchange/pattern.hpp"
#include "halolab/from_input/memory.hpp"
#include "halolab/mesh/tiling.hpp"
#include "halolab/solver/level/iteration_work.hpp"
#include "workloads/run.hpp"

namespace halolab::app {

// A workload that is set up for `compare` to time it once. Its calls are collective.
class Trial {
 public:
  virtual ~Trial() = default;

  // All ranks stop early if `stop_wanted`, which may be empty, is true on any.
  virtual void iterate(const std::function<bool()>& stop_wanted) = 0;
  virtual Ending ending() = 0;
  // One exchange of its arrays, and nothing else.
  virtual void exchange() = 0;
};

// Collective. Every trial starts from the same values.
using MakeTrial = std::function<std::unique_ptr<Trial>(const Distribution&)>;

inline constexpr std::int64_t usual_timed_iterations = 100;

// The cells that the busiest rank computes.
struct Load {
  double imbalance = 1.0;     // over the mean of the ranks
  double active_share = 1.0;  // over all cells of the largest tile
};

// All that `run`, `compare` and `plan` know of the computation that an input asks for. A workload
// holds no fields, and only the calls that take a communicator or a job need MPI.
class Workload {
 public:
  // What `compare` times in a workload's place. It writes nothing.
  struct StandIn {
    std::unique_ptr<const Workload> workload;
    std::string setting_to_match{};  // if it has another label, the KEY=VALUE that undoes that
  };

  // Another way to the same answer, which may be faster on many ranks.
  struct Rival {
    std::unique_ptr<const Workload> workload;
    std::string setting;  // the KEY=VALUE that chooses it
    // How many iterations' time a whole solve usually takes, set-up included.
    double iterations;
    double own_iterations;
  };

  explicit Workload(Config config) : config_(std::move(config)) {}
  virtual ~Workload() = default;

  const Config& config() const { return config_; }
  // What summaries call it, and reports its "method".
  virtual std::string_view label() const = 0;
  virtual std::string_view iteration_noun() const { return "iteration"; }

  // Throws, naming the tiles that would fit, if those asked for do not.
  virtual Decomposition decompose(const TileRequest& asked, int ranks, const Nodes& nodes) const;
  // The ways to give these ranks a tile each, the best first. Tiles beyond those are dropped.
  virtual std::vector<Tiling> tilings(int ranks) const;
  virtual Load load(const Decomposition& tiles) const;

  // The nearest width to the one asked for that it can use on these tiles, or else its own choice.
  virtual int halo(const Decomposition& tiles, const ModeSpec& mode,
                   std::optional<int> asked) const = 0;
  // The messages of one exchange of the finest grid. They refer to the distribution's tiles.
  virtual Pattern pattern(const Distribution& distribution) const = 0;
  // The most that a rank holds during a run.
  virtual Footprint memory(const RunShape& shape, int rank) const = 0;
  // As if every cell were active.
  virtual IterationWork work(const Distribution& distribution) const = 0;
  virtual std::optional<Rival> rival() const { return std::nullopt; }
  // Sentences for a plan, if these answers rest on a guess about values that only a run reads.
  virtual std::string assumption() const { return {}; }

  // Collective. Refuses files that the run could not write. The run refers to the workload.
  virtual std::unique_ptr<Run> start_run(const RunContext& context) const = 0;

  virtual StandIn stand_in(std::optional<std::int64_t> iterations) const = 0;
  // Collective. Reads the input once for all trials on these tiles, whose halos are no wider.
  virtual MakeTrial read_for_trials(const mpi::Communicator& comm,
                                    const Distribution& widest) const = 0;
  // What that keeps between trials.
  virtual Footprint memory_for_trials(const Box& tile, int halo) const = 0;

  // Its `memory`, and the copies that an imposed eager limit makes of the finest grid's messages.
  Footprint memory_with_copies(const RunShape& shape, int rank) const;
  // Collective. The tiles and the halo for this job, once a run is known to fit in memory.
  Distribution distribute(const mpi::Communicator& comm, const DecompositionConfig& layout,
                          bool restarts = false) const;

 private:
  Config config_;
};

// Collective. The one place that decides which workload an input is.
std::unique_ptr<const Workload> choose_workload(const Job& job, Config config);
// The same for `plan`, which samples the values that a run would survey, and refuses likewise.
std::unique_ptr<const Workload> choose_workload_to_plan(const Job& job, Config config);

}  // namespace halolab::app
