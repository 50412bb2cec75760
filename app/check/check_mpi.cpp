#include <mutex>

#include "check/check.hpp"
#include "halolab/error.hpp"
#include "halolab/io/atomic_file.hpp"
#include "halolab/measure/stall_timer.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/placement.hpp"

namespace halolab::check {
namespace {

class SuiteRunner {
 public:
  SuiteRunner(mpi::Communicator& comm, const Options& options)
      : comm_(&comm),
        options_(&options),
        watchdog_(
            options.patience, [this] { return case_under_way(); },
            [this](double) { report_hang(); }) {}

  void run(const Suite& suite) {
    const std::string hang =
        fmt::format("it hangs: this rank was still waiting after {} s", options_->patience);
    Result result{suite.name, 0, std::nullopt};
    for (const Case& one : suite.cases) {
      ++result.cases;
      set_running(Result{suite.name, result.cases, Failure{one.sizes, comm_->rank(), host_, hang}});
      // The verdict is watched too, since that is where the others wait for a rank that is stuck.
      result.failure = verdict(one, finding_of(one, suite.waiting));
      set_running(std::nullopt);
      if (result.failure) break;
    }
    options_->on_result(result);
    const std::lock_guard lock(mutex_);
    results_.push_back(result);
  }

  const std::vector<Result>& results() const { return results_; }

 private:
  Finding finding_of(const Case& one, mpi::Waiting waiting) const {
    const mpi::Waiting usual = comm_->waiting();
    comm_->set_waiting(waiting);
    Finding finding;
    try {
      finding = one.run();
    } catch (const Error& error) {
      finding = error.what();
    }
    comm_->set_waiting(usual);
    return finding;
  }

  std::optional<Failure> verdict(const Case& one, const Finding& finding) const {
    const int witness = comm_->reduced(finding ? comm_->rank() : comm_->size(), MPI_MIN);
    if (witness == comm_->size()) return std::nullopt;
    Failure failure{one.sizes, witness, host_, finding.value_or("")};
    comm_->broadcast(failure.host, witness);
    comm_->broadcast(failure.finding, witness);
    return failure;
  }

  void set_running(const std::optional<Result>& result) {
    const std::lock_guard lock(mutex_);
    running_ = result;
    ++changes_;
  }

  std::optional<std::uint64_t> case_under_way() {
    const std::lock_guard lock(mutex_);
    return running_ ? std::optional(changes_) : std::nullopt;
  }

  void report_hang() {
    const std::lock_guard lock(mutex_);
    if (!running_) return;
    std::vector<Result> so_far = results_;
    so_far.push_back(*running_);
    options_->on_hang(so_far);
  }

  mpi::Communicator* comm_;
  const Options* options_;
  std::string host_ = mpi::host_name();
  std::mutex mutex_;  // the watchdog's thread reads the next three
  std::vector<Result> results_;
  std::optional<Result> running_;  // as it will be reported if it never ends
  std::uint64_t changes_ = 0;
  StallTimer watchdog_;
};

}  // namespace

std::vector<Result> check_mpi(mpi::Communicator& comm, const Options& options) {
  // A file that is never published cleans up after itself, and after a job that was ended.
  std::optional<io::AtomicFile> scratch;
  const std::string file = mpi::root_text(comm, [&] {
    const std::filesystem::path target = options.scratch / "halolab-check-mpi.h5";
    io::while_writing(target,
                      [&] { scratch.emplace(target).file().write("a full disk fails here"); });
    return scratch->path().string();
  });
  if (file.find(':') != std::string::npos) {
    throw SharedError(
        Fault::input,
        "MPI-IO cannot use a folder with a colon in its path; name another with --scratch");
  }

  SuiteRunner runner(comm, options);
  for (const Suite& suite : scatter_suites(comm)) runner.run(suite);
  for (const Suite& suite : exchange_suites(comm)) runner.run(suite);
  for (const Suite& suite : reduction_suites(comm)) runner.run(suite);
  runner.run(hdf5_suite(comm, file));
  return runner.results();
}

}  // namespace halolab::check
