#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "halolab/exchange/schedule.hpp"
#include "halolab/exchange/transport.hpp"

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

std::string calls_of_steps(const ModeSpec& mode, mpi::Waiting waiting) {
  const bool polls = waiting == mpi::Waiting::poll;
  std::vector<std::string_view> calls;
  for (const Step& step : mode.inner_schedule().steps()) {
    for (const Call call : polls ? polling_twins(step) : std::vector{step.call()}) {
      const bool listed = std::find(calls.begin(), calls.end(), name(call)) != calls.end();
      if (!listed && call != Call::compute) calls.push_back(name(call));
    }
  }
  if (polls) calls.emplace_back("MPI_Test");
  if (mode.overlaps()) calls.emplace_back("MPI_Testall");
  return fmt::to_string(fmt::join(calls, ", "));
}

std::unique_ptr<Transport> make_point_to_point(const mpi::Communicator& comm,
                                               const Pattern& pattern,
                                               const ExchangeOptions& options) {
  if (!pattern.decomposition.index(comm.rank())) return nullptr;
  return make_executor(comm, Links(pattern, comm.rank()), options);
}

}  // namespace

const TransportSpec point_to_point{.make = make_point_to_point, .calls = calls_of_steps};

}  // namespace halolab
