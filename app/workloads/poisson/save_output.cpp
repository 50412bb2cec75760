#include <fmt/format.h>

#include <cstdlib>
#include <utility>

#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/placement.hpp"
#include "workloads/poisson/saving.hpp"

namespace halolab::app {
namespace {

using Path = std::filesystem::path;

std::vector<std::string> fields_besides_u(const io::Output& output) {
  std::vector<std::string> names;
  for (std::size_t n = 1; n < output.fields.size(); ++n) names.push_back(output.fields[n].name);
  if (output.fluxes) names.emplace_back("flux");
  return names;
}

io::Output u_alone(io::Output output) {
  output.fields.resize(1);
  output.fluxes.reset();
  output.region_names.clear();
  return output;
}

}  // namespace

Path rescue(const mpi::Communicator& comm, const Config& config,
            const std::function<void(const Path&)>& write) {
  std::error_code ignored;  // an unusable folder gives an empty path, and so the working folder
  for (const Path& refuge : {config.checkpoint.file.parent_path(), Path(),
                             std::filesystem::temp_directory_path(ignored)}) {
    // Only its owner may enter the new folder, since the refuge may be open to all.
    Path folder = mpi::root_text(comm, [&] {
      std::string name = refuge / "halolab-rescue-XXXXXX";
      return ::mkdtemp(name.data()) != nullptr ? name : std::string();
    });
    if (folder.empty()) continue;
    if (!failure_of([&] { write(folder); })) return folder;
    if (comm.is_root()) remove(folder, ignored);
  }
  return {};
}

std::string on_root_host(const mpi::Communicator& comm, const Path& file) {
  return fmt::format("{} on {}", file.string(), mpi::root_text(comm, mpi::host_name));
}

void save_output(const mpi::Communicator& comm, const Config& config,
                 const io::OutputTarget& target, const io::Output& output,
                 std::function<void()> meanwhile, RunResult& result) {
  const auto do_other_work = [&] {
    if (meanwhile) std::exchange(meanwhile, {})();
  };
  io::WrittenOutput written;
  const auto write = [&](const io::OutputTarget& to, const io::Output& contents) {
    written = io::write_output(comm, to, contents, writing_of(config), do_other_work);
    if (written.file == to.path) return;
    result.warnings.push_back(
        fmt::format("a job with another input wrote {} during this run, so this output is {}",
                    config.output.file.string(), written.file.string()));
  };
  // Returns what became of u.
  const auto write_u_alone = [&]() -> std::string {
    const std::vector<std::string> left_out = fields_besides_u(output);
    const std::string without =
        left_out.empty() ? "" : fmt::format(", without {}", fmt::join(left_out, ", "));
    if (!left_out.empty() && !failure_of([&] { write(target, u_alone(output)); }))
      return "u was saved in " + written.file.string() + without;
    // A checkpoint holds u too.
    if (result.restart_file.empty()) {
      result.rescue_folder = rescue(comm, config, [&](const Path& folder) {
        write({folder / target.path.filename()}, u_alone(output));
      });
    }
    if (written.file.empty()) return "no output was written";
    return "u was saved in " + on_root_host(comm, written.file) + without;
  };

  std::optional<std::string> failure = failure_of([&] { write(target, output); });
  if (failure) *failure += "; " + write_u_alone();
  do_other_work();
  if (failure) result.errors.push_back(*failure);
  result.wrote = result.output = written.file;
  if (!written.xdmf_failure.empty()) {
    result.errors.push_back(
        fmt::format("{}; {} has no XDMF file", written.xdmf_failure, result.wrote));
  } else if (!written.file.empty()) {
    result.wrote += fmt::format(", and {} for ParaView", io::xdmf_path(written.file).string());
  }
}

}  // namespace halolab::app
