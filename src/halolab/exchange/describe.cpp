#include "halolab/exchange/describe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "halolab/exchange/schedule.hpp"

namespace halolab {
namespace {

std::vector<Call> polling_twins(const Step& step) {
  if (step.call() == Call::wait_all) return {};
  if (!is_blocking(step.call())) return {step.call()};
  std::vector<Call> twins;
  if (step.from()) twins.push_back(Call::irecv);
  if (step.to()) twins.push_back(is_synchronous(step.call()) ? Call::issend : Call::isend);
  return twins;
}

}  // namespace

std::string calls_made(Mode mode, mpi::Waiting waiting) {
  const bool polls = waiting == mpi::Waiting::poll;
  if (mode == Mode::neighbor) {
    return polls ? "MPI_Ineighbor_alltoallw, MPI_Testall" : "MPI_Neighbor_alltoallw";
  }
  if (mode == Mode::rma) {
    return fmt::format("MPI_Win_post, {}MPI_Win_start, MPI_Put, MPI_Win_complete, {}",
                       polls ? "MPI_Irecv, MPI_Isend, MPI_Testall, " : "",
                       polls ? "MPI_Win_test" : "MPI_Win_wait");
  }
  if (mode == Mode::shared) {
    return "stores, MPI_Win_sync; if long or off-node: " + calls_made(Mode::nonblocking, waiting);
  }
  const Decomposition torus{Partition::even(2, 2, true), Partition::even(2, 2, true)};
  const Schedule schedule = schedule_of(mode, Links({torus}, 0));
  std::vector<std::string_view> calls;
  for (const Step& step : schedule.steps()) {
    for (const Call call : polls ? polling_twins(step) : std::vector{step.call()}) {
      const bool listed = std::find(calls.begin(), calls.end(), name(call)) != calls.end();
      if (!listed && call != Call::compute) calls.push_back(name(call));
    }
  }
  if (polls) calls.emplace_back("MPI_Test");
  if (mode == Mode::overlap) calls.emplace_back("MPI_Testall");
  return fmt::to_string(fmt::join(calls, ", "));
}

}  // namespace halolab
