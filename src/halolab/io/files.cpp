#include "halolab/io/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>

#include "halolab/error.hpp"
#include "halolab/io/atomic_file.hpp"

namespace halolab::io {
namespace {

using Path = std::filesystem::path;

// Hard links too are one file under two names.
bool same_file(const Path& a, const Path& b) {
  std::error_code missing;
  return equivalent(a, b, missing) || real_path(a) == real_path(b);
}

// /dev/stdout and its like may lead to a job's log, which must not be replaced.
bool is_stream(const Path& path) {
  const Path folder = path.parent_path();
  const bool names_descriptor =
      folder == "/dev" || folder == "/dev/fd" || folder == "/proc/self/fd";
  return is_other(status(path)) || (names_descriptor && is_symlink(path) && is_regular_file(path));
}

void require_distinct(const Path& target, const Path& other, const std::string& role) {
  // A pipe cannot be overwritten, and that of <(command) has no real path to compare.
  if (is_other(status(other)) || !same_file(target, other)) return;
  throw Error(Fault::input, "it would overwrite " + role + " " + other.string());
}

}  // namespace

void check_targets(const std::vector<Path>& targets, const std::vector<Path>& inputs) {
  for (auto target = targets.begin(); target != targets.end(); ++target) {
    while_writing(*target, [&] {
      if (is_stream(*target)) return check_system_call(::access(target->c_str(), W_OK));
      for (const Path& input : inputs) require_distinct(*target, input, "the input");
      for (auto earlier = targets.begin(); earlier != target; ++earlier) {
        require_distinct(*target, *earlier, "this job's other output");
      }
      const AtomicFile trial(*target);
      trial.file().write("a full disk fails here");
    });
  }
}

void check_plain_file(const Path& target) {
  while_writing(target, [&] { const AtomicFile trial(target); });
}

void write_text_file(const Path& target, std::string_view text) {
  while_writing(target, [&] {
    if (is_stream(target)) return Descriptor(target, O_WRONLY | O_APPEND).write(text);
    AtomicFile partial(target);
    partial.file().write(text);
    partial.publish();
  });
}

}  // namespace halolab::io
