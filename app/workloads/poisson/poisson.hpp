#pragma once

#include "workloads/workload.hpp"

namespace halolab::app {

// Solves the input's equation.
class Poisson final : public Workload {
 public:
  explicit Poisson(Config input);
  // With the method and the texture that a run will likely find, once it has surveyed the cells.
  static std::unique_ptr<const Workload> foreseen(Config input);

  std::string_view label() const override { return name(method_.name); }
  Decomposition decompose(const TileRequest& asked, int ranks, const Nodes& nodes) const override;
  int halo(const Decomposition& tiles, const ModeSpec& mode,
           std::optional<int> asked) const override;
  Pattern pattern(const Distribution& distribution) const override;
  Footprint memory(const RunShape& shape, int rank) const override;
  IterationWork work(const Distribution& distribution) const override;
  std::optional<Rival> rival() const override;
  std::string assumption() const override { return assumption_; }

  std::unique_ptr<Run> start_run(const RunContext& context) const override;

  StandIn stand_in(std::optional<std::int64_t> iterations) const override;
  MakeTrial read_for_trials(const mpi::Communicator& comm,
                            const Distribution& widest) const override;
  Footprint memory_for_trials(const Box& tile, int halo) const override;

 private:
  void foresee_method();
  void foresee_texture();

  MethodSpec method_;
  MethodSpec laid_out_for_ = method_;  // a run fixes its tiles and halo before it sees a cell
  std::optional<Texture> texture_;
  std::string assumption_;
};

}  // namespace halolab::app
