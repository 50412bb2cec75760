#include "run/save_output.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <utility>

#include "halolab/error.hpp"
#include "halolab/io/root_text.hpp"
#include "halolab/mpi/placement.hpp"

namespace halolab {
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

// Only its owner may enter it, since the refuge may be open to all. Empty if it cannot be made.
Path new_folder_in(const mpi::Communicator& comm, const Path& refuge) {
  return io::root_text(comm, [&] {
    std::string name = refuge / "halolab-rescue-XXXXXX";
    return ::mkdtemp(name.data()) != nullptr ? name : std::string();
  });
}

// The attempts to write one output.
class Attempts {
 public:
  Attempts(const mpi::Communicator& comm, io::Writing writing, std::function<void()> meanwhile)
      : comm_(comm), writing_(writing), meanwhile_(std::move(meanwhile)) {}

  bool write(const io::OutputTarget& target, const io::Output& output) {
    try {
      written_ = io::write_output(comm_, target, output, writing_, [this] { do_other_work(); });
      gave_way_ = written_.file != target.path;
      return true;
    } catch (const SharedError& error) {
      if (first_failure_.empty()) first_failure_ = error.what();
      return false;
    }
  }

  const Path& file() const { return written_.file; }

  // `consequence` is that of the first failure, if there was one.
  SavedOutput conclude(const std::string& consequence = {}) {
    do_other_work();
    SavedOutput saved{file(), !file().empty() && written_.xdmf_failure.empty(), gave_way_, {}, {}};
    if (!first_failure_.empty()) saved.errors.push_back(first_failure_ + "; " + consequence);
    if (!written_.xdmf_failure.empty()) {
      saved.errors.push_back(
          fmt::format("{}; {} has no XDMF file", written_.xdmf_failure, file().string()));
    }
    return saved;
  }

 private:
  void do_other_work() {
    if (meanwhile_) std::exchange(meanwhile_, {})();
  }

  const mpi::Communicator& comm_;
  io::Writing writing_;
  std::function<void()> meanwhile_;
  io::WrittenOutput written_;
  bool gave_way_ = false;
  std::string first_failure_;
};

}  // namespace

Path rescue(const mpi::Communicator& comm, const std::vector<Path>& refuges,
            const std::function<bool(const Path&)>& write) {
  for (const Path& refuge : refuges) {
    Path folder = new_folder_in(comm, refuge);
    if (folder.empty()) continue;
    if (write(folder)) return folder;
    if (std::error_code ignored; comm.is_root()) remove(folder, ignored);
  }
  return {};
}

SavedOutput save_output(const mpi::Communicator& comm, const io::OutputTarget& target,
                        const io::Output& output, io::Writing writing,
                        const std::vector<Path>& refuges, std::function<void()> meanwhile) {
  Attempts attempts(comm, writing, std::move(meanwhile));
  if (attempts.write(target, output)) return attempts.conclude();

  const io::Output least = u_alone(output);
  const std::vector<std::string> left_out = fields_besides_u(output);
  const std::string without =
      left_out.empty() ? "" : fmt::format(", without {}", fmt::join(left_out, ", "));
  if (!left_out.empty() && attempts.write(target, least))
    return attempts.conclude(fmt::format("u was saved in {}{}", attempts.file().string(), without));

  const Path folder = rescue(comm, refuges, [&](const Path& tried) {
    return attempts.write({tried / target.path.filename()}, least);
  });
  if (folder.empty()) return attempts.conclude("no output was written");
  SavedOutput saved =
      attempts.conclude(fmt::format("u was saved in {} on {}{}", attempts.file().string(),
                                    io::root_text(comm, mpi::host_name), without));
  saved.rescue_folder = folder;
  return saved;
}

}  // namespace halolab
