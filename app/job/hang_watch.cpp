#include "job/hang_watch.hpp"

#include <fmt/core.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string>

#include "halolab/mpi/whereabouts.hpp"
#include "job/job.hpp"
#include "job/signals.hpp"

namespace halolab::app {
namespace {

// The other ranks wait this much longer, so that rank 0 alone speaks if it has the same to say.
constexpr double root_lead = 1.0;
// For the other ranks to hear of one rank's failure, unless the grace time is shorter.
constexpr double time_to_tell_failure = 5.0;

std::optional<std::uint64_t> call_under_way() {
  const mpi::Whereabouts now = mpi::whereabouts();
  return now.call != nullptr ? std::optional(now.calls) : std::nullopt;
}

// The others may be waiting for this rank in the very call that failed. Bad input is found outside
// such calls, and so is sure to be heard in the end.
std::optional<std::uint64_t> call_with_untold_failure() {
  const mpi::Whereabouts now = mpi::whereabouts();
  const bool untold = now.failure && now.failure->fault() == Fault::system;
  return untold ? std::optional(now.calls) : std::nullopt;
}

// The system names the host, since only the main thread may call MPI.
std::string process_label(int rank) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{} on {} (process {})", rank < 0 ? "a rank" : fmt::format("rank {}", rank),
                     host.data(), getpid());
}

std::string call_label(const mpi::Whereabouts& now) {
  if (now.peer == MPI_PROC_NULL) return now.call;
  return fmt::format("{} with rank {}", now.call, now.peer);
}

// Printing itself can hang, on a pipe that nobody reads. SIGALRM then ends the process.
void set_last_resort() { alarm(3); }

}  // namespace

HangWatch::HangWatch(const Patience& patience)
    : patience_(patience), stall_(patience.stall_warning, call_under_way, [this](double seconds) {
        warn_of_stall(seconds);
      }) {}

void HangWatch::warn_of_stall(double seconds) const {
  const mpi::Whereabouts now = mpi::whereabouts();
  if (now.call == nullptr) return;
  print_warning(fmt::format("{} has been in {} for {:.1f} s, and is still waiting",
                            process_label(rank_), call_label(now), seconds));
}

void HangWatch::set_rank(int rank) {
  rank_ = rank;
  const double lag = rank == 0 ? 0.0 : root_lead;
  grace_.emplace(
      patience_.grace_time + lag, [this] { return progress_towards_end(); },
      [this](double) { end_signalled_job(); });
  failure_.emplace(std::min(time_to_tell_failure, patience_.grace_time) + lag,
                   call_with_untold_failure, [this](double) { end_failed_job(); });
}

// Only the steps of writing a file put the end off.
std::optional<std::uint64_t> HangWatch::progress_towards_end() {
  const mpi::Whereabouts now = mpi::whereabouts();
  if (now.saving) last_saving_call_ = now.calls;
  return end_signalled() ? std::optional(last_saving_call_) : std::nullopt;
}

void HangWatch::end_signalled_job() const {
  set_last_resort();
  const mpi::Whereabouts now = mpi::whereabouts();
  print_error(fmt::format(
      "the job did not stop within {} s of a signal, so it is ended by force; {} was {}. "
      "If it was only slow, raise --grace-time",
      patience_.grace_time, process_label(rank_),
      now.call != nullptr ? "in " + call_label(now) : "busy outside MPI"));
  abort_stuck_job(Exit::failure);
}

void HangWatch::end_failed_job() const {
  const std::optional<Error> failure = mpi::whereabouts().failure;
  if (!failure) return;
  set_last_resort();
  print_error(fmt::format("rank {}: {}", rank_.load(), failure->what()));
  abort_stuck_job(Exit::failure);
}

void HangWatch::finalize(Exit exit) {
  const auto leave = [this, exit](double) {
    set_last_resort();
    print_warning(fmt::format(
        "{} has been in MPI_Finalize for {} s. The work is done and its files are complete, so "
        "it exits with {} all the same",
        process_label(rank_), patience_.grace_time, static_cast<int>(exit)));
    leave_stuck_finalize(exit);
  };
  const mpi::InCall in_call("MPI_Finalize");
  grace_.emplace(patience_.grace_time, call_under_way, leave);
  MPI_Finalize();
  grace_.reset();
}

}  // namespace halolab::app
