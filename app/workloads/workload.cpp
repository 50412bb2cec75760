#include "workloads/workload.hpp"

#include <fmt/core.h>

#include "halolab/exchange/transports/eager_limit.hpp"
#include "halolab/from_input/memory.hpp"
#include "halolab/from_input/read_active_cells.hpp"
#include "halolab/io/dataset.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/hosts.hpp"
#include "job/note_timer.hpp"
#include "workloads/poisson/poisson.hpp"
#include "workloads/stencil/stencil.hpp"

namespace halolab::app {

std::unique_ptr<const Workload> choose_workload(const Job& job, Config config) {
  if (!config.workload) return std::make_unique<Poisson>(std::move(config));
  NoteTimer timer;
  const auto tell = [&](double share_read) {
    if (!timer.is_due()) return;
    job.note(fmt::format("Finding the active cells: {:.0f}% of the {}x{} are read",
                         100 * share_read, config.grid.x.cells, config.grid.y.cells));
  };
  auto active = std::make_shared<const ActiveCells>(read_active_cells(
      job.has_ranks() ? &job.comm() : nullptr, config, config.active, io::datasets(), tell));
  return std::make_unique<StencilCode>(std::move(config), std::move(active));
}

std::unique_ptr<const Workload> choose_workload_to_plan(const Job& job, Config config) {
  if (!config.workload) return Poisson::foreseen(std::move(config));
  if (config.active.number() == nullptr) job.check_data(config);
  return choose_workload(job, std::move(config));
}

Decomposition Workload::decompose(const TileRequest& asked, int ranks, const Nodes& nodes) const {
  return halolab::decompose(config_.grid, config_.boundaries, asked, ranks, nodes);
}

std::vector<Tiling> Workload::tilings(int ranks) const {
  return halolab::tilings(config_.grid.x.cells, config_.grid.y.cells, ranks,
                          periodic_x(config_.boundaries), periodic_y(config_.boundaries));
}

Load Workload::load(const Decomposition& tiles) const {
  const double largest = static_cast<double>(tiles.x.widest()) * tiles.y.widest();
  return {.imbalance = largest * tiles.ranks() / static_cast<double>(tiles.box().cells())};
}

Footprint Workload::memory_with_copies(const RunShape& shape, int rank) const {
  const ExchangeOptions& options = config_.exchange.options;
  if (!options.eager_limit) return memory(shape, rank);
  const Distribution distribution{shape.decomposition, shape.halo, options};
  const auto bytes = static_cast<double>(
      bytes_of_buffered_sends(Links(pattern(distribution), rank), *options.eager_limit));
  return memory(shape, rank) + Footprint::of_scratch(bytes / sizeof(double));
}

Distribution Workload::distribute(const mpi::Communicator& comm, const DecompositionConfig& layout,
                                  bool restarts) const {
  Decomposition tiles;
  const Nodes nodes = mpi::gather_nodes(comm);
  mpi::agree(comm, [&] { tiles = decompose(layout, comm.size(), nodes); });
  const RunShape shape{tiles, halo(tiles, config_.exchange.options.mode, layout.halo),
                       Kokkos::DefaultHostExecutionSpace().concurrency(), restarts};
  require_memory(comm, memory_with_copies(shape, comm.rank()), config_);
  return {tiles, shape.halo, config_.exchange.options};
}

}  // namespace halolab::app
