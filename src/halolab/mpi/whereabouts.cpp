#include "halolab/mpi/whereabouts.hpp"

#include <mutex>

namespace halolab::mpi {
namespace {

std::atomic<bool> is_saving{false};
std::mutex failure_mutex;
std::optional<Error> untold_failure;

void note_failure(const std::optional<Error>& error) {
  const std::lock_guard lock(failure_mutex);
  untold_failure = error;
}

}  // namespace

std::atomic<const char*> InCall::call_{nullptr};
std::atomic<int> InCall::peer_{MPI_PROC_NULL};
std::atomic<std::uint64_t> InCall::calls_{0};

Whereabouts whereabouts() {
  const std::lock_guard lock(failure_mutex);
  return {InCall::call_, InCall::peer_, InCall::calls_, is_saving, untold_failure};
}

Saving::Saving() { is_saving = true; }
Saving::~Saving() { is_saving = false; }

Failing::Failing(const std::optional<Error>& error) { note_failure(error); }
Failing::~Failing() { note_failure(std::nullopt); }

}  // namespace halolab::mpi
