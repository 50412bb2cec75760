#include "job/job.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <sstream>
#include <utility>

#include "halolab/input/spelling.hpp"
#include "halolab/io/files.hpp"
#include "halolab/io/input_data.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/clock_offset.hpp"
#include "job/about.hpp"
#include "job/slurm.hpp"

namespace halolab::app {
namespace {

constexpr int report_format_version = 1;

// This rank's, each followed by a null character. A watchdog's thread warns too.
std::string past_warnings;
std::mutex past_warnings_mutex;

// One write, so that the lines of several processes do not mix.
bool put_line(std::FILE* stream, std::string_view prefix, std::string_view text) {
  const std::string line = fmt::format("{}{}\n", prefix, text);
  return std::fwrite(line.data(), 1, line.size(), stream) == line.size() &&
         std::fflush(stream) == 0;
}

double own_delay(const mpi::Communicator& comm, const std::vector<std::string>& delays) {
  constexpr double longest_delay = 3600;
  double own = 0.0;
  for (const std::string& text : delays) {
    std::istringstream stream(text);
    int rank = -1;
    char colon = 0;
    double seconds = -1;
    stream >> rank >> colon >> seconds;
    if (stream.fail() || !stream.eof() || colon != ':' || rank < 0 || rank >= comm.size() ||
        seconds < 0 || seconds > longest_delay) {
      throw SharedError(Fault::input,
                        fmt::format("--delay {}: must be RANK:SECONDS, as in 0:0.01, with a rank "
                                    "from 0 to {} and at most {} seconds",
                                    in_quotes(text), comm.size() - 1, longest_delay));
    }
    if (rank == comm.rank()) own = seconds;
  }
  return own;
}

}  // namespace

Job::Job(std::string command, CommonFlags flags, mpi::Communicator* comm)
    : command_(std::move(command)), flags_(std::move(flags)), comm_(comm) {}

Config Job::load(const InputFlags& input, const TraceFlags& trace) const {
  Config config = comm_ == nullptr
                      ? load_config(input.file, input.overrides, io::read_positions)
                      : load_config(*comm_, input.file, input.overrides, io::read_positions);
  if (comm_ != nullptr) config.exchange.options.delay = own_delay(*comm_, trace.delays);
  if (trace.latency > 0)
    config.exchange.options.latency = {trace.latency, mpi::clock_offset(*comm_)};
  config.exchange.options.eager_limit = trace.eager_limit;
  check_targets({trace.file}, config);
  return config;
}

void Job::check_files(std::vector<std::filesystem::path> targets,
                      const std::vector<std::filesystem::path>& inputs) const {
  if (flags_.json != "-") targets.emplace_back(flags_.json);
  std::erase(targets, std::filesystem::path());
  on_root([&] { io::check_targets(targets, inputs); });
}

void Job::check_targets(const std::vector<std::filesystem::path>& targets,
                        const Config& config) const {
  std::vector<std::filesystem::path> inputs;
  on_root([&] { inputs = files_read(config); });
  check_files(targets, inputs);
}

void Job::check_data(const Config& config) const {
  io::Remarks remarks;
  on_root([&] { remarks = inspect_data(config); });
  for (const std::string& text : remarks.notes) note(text);
  for (const std::string& text : remarks.warnings) warn(text);
}

void Job::print(std::string_view text) const {
  if (is_root() && !flags_.quiet && flags_.json != "-") put_line(stdout, "", text);
}

void Job::note(std::string_view text) const {
  if (is_root() && !flags_.quiet) put_line(stderr, "", text);
}

void Job::warn(std::string_view text) const {
  if (is_root()) print_warning(text);
}

void Job::report(Json keys, const std::filesystem::path& rescue_folder) const {
  keys["slurm"] = slurm_json(comm_);
  on_root([&] {
    try {
      report_alone(keys);
    } catch (const Error& error) {
      throw Error(Fault::system, rescue_report(keys, rescue_folder, error.what()));
    }
  });
}

// Returns the failure, with what became of the report.
std::string Job::rescue_report(Json keys, const std::filesystem::path& folder,
                               const std::string& failure) const {
  if (folder.empty()) return failure;
  const std::filesystem::path file = folder / "report.json";
  std::string message = fmt::format("{}; the report was saved in {}", failure, file.string());
  keys["errors"].push_back(message);
  try {
    io::write_text_file(file, report_text(keys) + '\n');
  } catch (const Error&) {
    return failure;
  }
  return message;
}

std::string Job::report_text(const Json& keys) const {
  Json whole{{"format_version", report_format_version}, {"command", command_}};
  whole.update(keys);
  whole.update(surroundings(flags_.command_line));
  if (!whole.contains("slurm")) whole["slurm"] = slurm_json(nullptr);
  // File names need not be UTF-8.
  return whole.dump(2, ' ', false, Json::error_handler_t::replace);
}

void Job::report_alone(const Json& keys) const {
  if (flags_.json.empty()) return;
  const std::string text = report_text(keys);
  if (flags_.json != "-") {
    io::write_text_file(flags_.json, text + '\n');
  } else if (!put_line(stdout, "", text)) {
    throw Error(Fault::system, fmt::format("cannot write the report: {}", std::strerror(errno)));
  }
}

void Job::on_root(const std::function<void()>& work) const {
  if (comm_ == nullptr) return work();
  mpi::on_root(*comm_, work);
}

Json latency_json(const Config& config) {
  const double seconds = config.exchange.options.latency.seconds;
  return seconds > 0 ? Json(seconds) : Json();
}

std::optional<std::string> failure_of(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const SharedError& error) {
    return error.what();
  }
}

void print_error(std::string_view text) { put_line(stderr, "halolab: error: ", text); }

void print_warning(std::string_view text) {
  put_line(stderr, "halolab: warning: ", text);
  const std::lock_guard lock(past_warnings_mutex);
  past_warnings.append(text).push_back('\0');
}

std::vector<std::string> warnings_printed(const mpi::Communicator& comm) {
  std::unique_lock lock(past_warnings_mutex);
  const std::string own = past_warnings;
  lock.unlock();
  std::vector<std::string> warnings;
  for (const std::string& of_rank : comm.gather(own)) {
    std::istringstream stream(of_rank);
    for (std::string text; std::getline(stream, text, '\0');) warnings.push_back(text);
  }
  return warnings;
}

}  // namespace halolab::app
