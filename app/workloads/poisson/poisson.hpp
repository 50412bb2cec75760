#pragma once

#include "workloads/workload.hpp"

namespace halolab::app {

// Solves the input's equation.
class Poisson final : public Workload {
 public:
  explicit Poisson(Config input);

  std::string_view label() const override { return name(config().method().name); }
  int halo(const Decomposition& tiles, const ModeSpec& mode,
           std::optional<int> asked) const override;
  Pattern pattern(const Distribution& distribution) const override;
  Footprint memory(const RunShape& shape, int rank) const override;
  IterationWork work(const Distribution& distribution) const override;

  std::unique_ptr<Run> start_run(const RunContext& context) const override;

  StandIn stand_in(std::optional<std::int64_t> iterations) const override;
  MakeTrial read_for_trials(const mpi::Communicator& comm,
                            const Distribution& widest) const override;
  Footprint memory_for_trials(const Box& tile, int halo) const override;
};

}  // namespace halolab::app
