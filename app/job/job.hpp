#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/input/load.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab::app {

using Json = nlohmann::ordered_json;

// The flags that every command takes.
struct CommonFlags {
  std::string json;  // "-" is standard output
  bool quiet = false;
  std::vector<std::string> command_line;  // all of it, for the report
};

// INPUT and --set.
struct InputFlags {
  std::string file;
  Overrides overrides;
};

// --trace, --delay, --latency and --eager-limit.
struct TraceFlags {
  std::string file;
  std::vector<std::string> delays;  // RANK:SECONDS
  double latency = 0.0;
  std::optional<std::int64_t> eager_limit{};
};

// The flags of `run`, which a workload heeds too.
struct RunFlags {
  InputFlags input{};
  TraceFlags trace{};
  bool restart = false;
  bool timings = false;
};

// What a command runs in: its ranks, and the ways it speaks. Every rank may call the printing
// functions, and only rank 0 prints.
class Job {
 public:
  // `comm` is null for a command that runs without MPI.
  Job(std::string command, CommonFlags flags, mpi::Communicator* comm);

  mpi::Communicator& comm() const { return *comm_; }
  bool has_ranks() const { return comm_ != nullptr; }
  bool is_root() const { return comm_ == nullptr || comm_->is_root(); }
  bool quiet() const { return flags_.quiet; }
  // Collective. Runs `work` on rank 0, and shares any error.
  void on_root(const std::function<void()>& work) const;

  // Collective. Refuses a report or trace that would overwrite one of the input's files, and puts
  // this rank's delay, the latency and the eager limit into the exchange options.
  Config load(const InputFlags& input, const TraceFlags& trace = {}) const;
  // Collective. Refuses to go on unless the report and the command's other `targets` can be
  // written, and are neither each other nor one of its `inputs`.
  void check_files(std::vector<std::filesystem::path> targets,
                   const std::vector<std::filesystem::path>& inputs) const;
  void protect(const std::filesystem::path& input) const { check_files({}, {input}); }
  // The same, where the inputs are all the files that `config` leads to.
  void check_targets(const std::vector<std::filesystem::path>& targets, const Config& config) const;
  // Collective. Refuses data files that cannot be read rightly, and says how the rest are read.
  void check_data(const Config& config) const;

  // Results: standard output, unless the report goes there. Each of the three adds the newline.
  void print(std::string_view text) const;
  // Progress, remarks and warnings: standard error. --quiet silences all but warnings.
  void note(std::string_view text) const;
  void warn(std::string_view text) const;

  // Collective. With --json, writes rank 0's keys beside those that every report has. If it
  // cannot, it tries the `rescue_folder`, and throws: the fault is not the input's.
  void report(Json keys, const std::filesystem::path& rescue_folder = {}) const;
  // The same on this rank alone, for one that is about to abort the job.
  void report_alone(const Json& keys) const;

 private:
  std::string report_text(const Json& keys) const;
  std::string rescue_report(Json keys, const std::filesystem::path& folder,
                            const std::string& failure) const;

  std::string command_;
  CommonFlags flags_;
  mpi::Communicator* comm_;
};

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}
// The seconds of a simulated latency, or null.
Json latency_json(const Config& config);

// Returns the message of the SharedError that `work` throws, if it does.
std::optional<std::string> failure_of(const std::function<void()>& work);

// These print on whichever rank calls them.
void print_error(std::string_view text);
void print_warning(std::string_view text);

// Collective. On rank 0, the warnings that all ranks have printed, rank by rank.
std::vector<std::string> warnings_printed(const mpi::Communicator& comm);

}  // namespace halolab::app
