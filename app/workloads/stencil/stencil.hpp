#pragma once

#include <memory>

#include "halolab/mesh/active_cells.hpp"
#include "workloads/workload.hpp"

namespace halolab::app {

// Imitates the user's own stencil code, as the input's [workload] table describes it. One of its
// iterations is a step.
class StencilCode final : public Workload {
 public:
  StencilCode(Config input, std::shared_ptr<const ActiveCells> active);

  const WorkloadConfig& table() const { return config().workload.value(); }
  const ActiveCells& active() const { return *active_; }
  // A distribution's halo is the narrower width. At the input's own, the other is the input's too.
  Halo halo_widths(int halo) const;

  std::string_view label() const override { return "workload"; }
  std::string_view iteration_noun() const override { return "step"; }
  Decomposition decompose(const TileRequest& asked, int ranks, const Nodes& nodes) const override;
  std::vector<Tiling> tilings(int ranks) const override;
  Load load(const Decomposition& tiles) const override;
  int halo(const Decomposition& tiles, const ModeSpec& mode,
           std::optional<int> asked) const override;
  Pattern pattern(const Distribution& distribution) const override;
  Footprint memory(const RunShape& shape, int rank) const override;
  IterationWork work(const Distribution& distribution) const override;

  std::unique_ptr<Run> start_run(const RunContext& context) const override;

  StandIn stand_in(std::optional<std::int64_t> iterations) const override;
  MakeTrial read_for_trials(const mpi::Communicator& comm,
                            const Distribution& widest) const override;
  Footprint memory_for_trials(const Box&, int) const override { return {}; }

 private:
  std::shared_ptr<const ActiveCells> active_;
};

}  // namespace halolab::app
