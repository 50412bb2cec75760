#pragma once

#include <optional>

#include "halolab/exchange/exchanger.hpp"
#include "workloads/stencil/fields.hpp"
#include "workloads/stencil/stencil.hpp"

namespace halolab::app {

// Takes a stencil code's steps on this rank's tile, with their exchanges and reductions.
class Stepper final : public Trial {
 public:
  // Collective. It refers to its arguments.
  Stepper(const mpi::Communicator& comm, const StencilCode& code, const Distribution& distribution);
  ~Stepper() override;

  void iterate(const std::function<bool()>& stop_wanted) override;
  Ending ending() override;
  void exchange() override;

  std::int64_t steps_done() const { return steps_done_; }
  // What the latest reduction found.
  const std::optional<mpi::Located>& largest() const { return largest_; }

 private:
  void step();
  void compute_while_exchanging(const Box& box);
  void compute(const Box& box) const;
  void reduce();

  const mpi::Communicator& comm_;
  const WorkloadConfig& table_;
  const Decomposition& tiles_;
  Box tile_;
  int steps_an_exchange_;
  StencilFields fields_;
  Exchanger exchanger_;
  std::int64_t steps_done_ = 0;
  std::optional<mpi::Located> largest_;
};

}  // namespace halolab::app
